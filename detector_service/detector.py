"""Verdicts on comments."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from detector_service.model.checkpoint import Floats
from detector_service.model.heads import SentenceScores, log_softmax, sigmoid
from detector_service.reader import Reader, Reading, ReadWindow, Stream
from detector_service.spans import SpanFinder, merged
from detector_service.text.boundaries import Boundaries
from detector_service.text.language import other_language
from detector_service.word_rules import word_rules
from shared.detection import Detection, Span, Target
from shared.inner import Rating
from shared.policy import DEFAULT_POLICY, Policy
from shared.profiles import DEFAULT_PROFILE, Profile
from shared.scripts import script_language
from shared.taxonomy import CATEGORIES, LABELS, TARGETS, Language

_TARGET_THRESHOLD = 0.5
_LENGTH_DISCOUNT = 0.5


@dataclass
class _Findings:
    """What is kept of a comment's windows. The last four hold only what the toxic ones gave."""

    text: str
    ranges: list[tuple[int, int]] = field(default_factory=list)
    scores: list[tuple[float, SentenceScores]] = field(default_factory=list)
    classes: list[int] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    blocks: bool = False


class Detector:
    def __init__(
        self, reader: Reader, profile: Profile = DEFAULT_PROFILE, general: Reader | None = None, name: str = ""
    ) -> None:
        """A detector for one language needs the general model to name its spans' categories."""
        self._reader = reader
        self._name = name or reader.version
        self._finder = SpanFinder(reader.heads, profile, general if reader.config.language else None)
        self._classes = list(reader.config.classes.items())

    def detect(
        self, texts: Sequence[str], hint: Language | None = None, policy: Policy = DEFAULT_POLICY
    ) -> list[Detection]:
        def judged(texts: Sequence[str]) -> list[Detection]:
            return [self._verdict(self._findings(each, policy), hint, policy) for each in self._reader.stream(texts)]

        if not policy.has_word_rules:
            return judged(texts)
        return [word_rules(policy).applied(text, lambda rest: judged([rest])[0]) for text in texts]

    def judge(self, reading: Reading, hint: Language | None, policy: Policy) -> Detection:
        """What `detect` gives, for a text that has been read."""
        if policy.has_word_rules:
            return self.detect([reading.text], hint, policy)[0]
        return self._verdict(
            self._findings(Stream(reading.text, len(reading.windows), reading.windows), policy), hint, policy
        )

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        return [
            self._rating(self._findings(stream, DEFAULT_POLICY, remember=False))
            for stream in self._reader.stream(texts)
        ]

    def _findings(self, stream: Stream, policy: Policy, *, remember: bool = True) -> _Findings:
        found, boundaries = _Findings(stream.text), None
        # Each further window is another chance of a false alarm, so a longer text needs more evidence.
        discount = _LENGTH_DISCOUNT * math.log(max(1, stream.window_count))
        for read in stream.windows:
            language = read.window.language
            score = round(float(sigmoid(self._log_odds(read, language) - discount)), 4)
            found.ranges.append(read.window.range)
            found.scores.append((score, read.scores))
            if score < policy.review_from(language):
                continue
            found.blocks |= score >= policy.block_from(language)
            found.classes.append(1 + int(read.scores.classes[1:].argmax()))
            hateful = self._classes[found.classes[-1]][1] == "hate"
            targets = _targets(self._reader.heads.targets(read.scores), hateful=hateful)
            found.targets += targets
            boundaries = boundaries or Boundaries(stream.text)
            found.spans += self._finder.spans(stream.text, boundaries, read, [target.name for target in targets])
            if remember and stream.window_count == 1:
                self._reader.remember(Reading(stream.text, [read]))
        return found

    def _log_odds(self, read: ReadWindow, language: Language) -> float:
        calibration = self._reader.config.calibration[language]
        ngrams = self._reader.ngrams.toxic_log_odds(read.window.text) if calibration.ngram_slope else 0.0
        return calibration.slope * read.scores.toxic_log_odds + calibration.ngram_slope * ngrams + calibration.intercept

    def _verdict(self, found: _Findings, hint: Language | None, policy: Policy) -> Detection:
        toxic = bool(found.classes)
        stretches = [found.text] if toxic else (found.text[start:end] for start, end in found.ranges)
        foreign = next(filter(None, map(other_language, stretches)), None)
        classes = [self._classes[index] for index in found.classes or [0]]
        native_label, label = max(classes, key=lambda names: LABELS.index(names[1]))
        detection = Detection(
            action="block" if found.blocks else "review" if toxic else "allow",
            toxic=toxic,
            score=max((score for score, _ in found.scores), default=0.0),
            label=label,
            native_label=native_label,
            language=foreign or script_language(found.text, default=hint or "en"),
            targets=likeliest_first(found.targets),
            model=self._name,
            spans=merged(found.text, found.spans),
        )
        if foreign:
            # The score is calibrated only for our languages, so on the others it blocks nothing.
            detection.action = "review" if toxic and policy.other_languages == "allow" else policy.other_languages
            if not toxic:
                detection.toxic = detection.score = detection.label = detection.native_label = None
        return detection

    def _rating(self, found: _Findings) -> Rating:
        hateful = np.array([label == "hate" for _, label in self._classes[1:]])
        chances = np.zeros(len(CATEGORIES) + 1)
        for score, scores in found.scores:
            hate = np.exp(log_softmax(scores.classes[1:]))[hateful].sum()
            kinds = self._reader.heads.kinds(scores)
            chances = np.maximum(chances, score * np.append(kinds, max(hate, kinds[CATEGORIES.index("threat")])))
        *categories, severe = chances.round(4).tolist()
        detection = self._verdict(found, None, DEFAULT_POLICY)
        return Rating(detection=detection, categories=dict(zip(CATEGORIES, categories, strict=True)), severe=severe)


def likeliest_first(targets: Iterable[Target]) -> list[Target]:
    """Each once, with its highest score."""
    highest = {target.name: target for target in sorted(targets, key=lambda target: target.score)}
    return sorted(highest.values(), key=lambda target: -target.score)


def _targets(chances: Floats, *, hateful: bool) -> list[Target]:
    """Hate always has a target, so there the likeliest one counts."""
    threshold = min(_TARGET_THRESHOLD, chances.max()) if hateful else _TARGET_THRESHOLD
    chosen = np.flatnonzero(chances >= threshold)
    return [Target(name=TARGETS[index], score=round(float(chances[index]), 4)) for index in chosen]
