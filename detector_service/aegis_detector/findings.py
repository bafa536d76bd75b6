"""What a model finds in a plain text, before a policy makes a verdict of it."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from aegis_detector.model.heads import SentenceScores
from aegis_shared.detection import Concern, Span, Target
from aegis_shared.edits import Range
from aegis_shared.mapped_text import MappedText
from aegis_shared.taxonomy import Label, Language


class Finding(NamedTuple):
    """One span, with what the model made of the sentence or window that it was found in."""

    span: Span
    score: float
    language: Language
    label: Label
    native_label: str
    targets: list[Target]

    def at(self, start: int, end: int, **changes: bool) -> "Finding":
        """The span's `text` is set when the verdict is made."""
        return self._replace(span=self.span.model_copy(update={"start": start, "end": end, **changes}))

    def is_apart_from(self, prose: MappedText) -> bool:
        """Whether judging the running text again would miss it: a blocked word, or abuse in a title, link or code."""
        return self.span.blocked_word or not prose.text[slice(*prose.own_range(self.span.start, self.span.end))].strip()


class Assessment(NamedTuple):
    scores: list[tuple[float, SentenceScores | None]]
    """Of each sentence and window that was read, with the general model's scores where it read to the end."""
    findings: list[Finding]
    concerns: tuple[Concern, ...] = ()

    @property
    def score(self) -> float:
        return max((score for score, _ in self.scores), default=0.0)

    @classmethod
    def joined(cls, parts: Iterable["Assessment"]) -> "Assessment":
        scores, findings, concerns = [], [], list[Concern]()
        for part in parts:
            scores += part.scores
            findings += part.findings
            concerns += part.concerns
        return cls(scores, findings, tuple(concerns))

    def doubted(self, log_odds: float) -> "Assessment":
        findings = [finding._replace(score=lowered(finding.score, log_odds)) for finding in self.findings]
        return self._replace(
            scores=[(lowered(score, log_odds), heads) for score, heads in self.scores], findings=findings
        )

    def moved(self, distance: int) -> "Assessment":
        return self._placed(lambda start, end: (start + distance, end + distance)) if distance else self

    def mapped_back(self, text: MappedText) -> "Assessment":
        """With offsets into the original of the text that was assessed."""
        return self._placed(text.original_range)

    def _placed(self, place: Callable[[int, int], Range]) -> "Assessment":
        if not (self.findings or self.concerns):
            return self
        findings = [finding.at(*place(finding.span.start, finding.span.end)) for finding in self.findings]
        places = ((concern, *place(concern.start, concern.end)) for concern in self.concerns)
        concerns = tuple(concern.model_copy(update={"start": start, "end": end}) for concern, start, end in places)
        return Assessment(self.scores, findings, concerns)


def lowered(score: float, log_odds: float) -> float:
    return round(score / (score + (1 - score) * math.exp(log_odds)), 4)
