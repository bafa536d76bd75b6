"""What one model finds in the windows of a text, taken as it comes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from aegis_detector.concerns import ConcernFinder
from aegis_detector.encoder import EncodedText, EncodedWindow, TextEncoder, WindowStream
from aegis_detector.findings import Assessment, Finding
from aegis_detector.model.heads import probability
from aegis_detector.spans import MIN_CONFIDENCE, SpanFinder
from aegis_detector.text.boundaries import Boundaries
from aegis_detector.text.language import Languages
from aegis_shared.detection import Concern, Target
from aegis_shared.policy import Policy
from aegis_shared.profiles import Profile
from aegis_shared.taxonomy import Language, TargetName

_TARGET_THRESHOLD = 0.5


class Occasion(NamedTuple):
    """What holds for all the texts of one call."""

    policy: Policy
    languages: Languages
    known: Mapping[str, EncodedText]
    """Texts that the general model has encoded already."""


class Reading(NamedTuple):
    assessment: Assessment
    is_plain: bool
    """The encoder stopped early in every window."""


class Reader:
    def __init__(self, encoder: TextEncoder, profile: Profile, general: TextEncoder | None) -> None:
        self._encoder = encoder
        self._is_general = general is None
        categoriser = general if encoder.config.language else None
        least = profile.span_confidence or encoder.config.span_confidence or MIN_CONFIDENCE
        self._spans = SpanFinder(encoder, profile, categoriser, least)
        self._concerns = ConcernFinder(encoder)
        self._classes = list(encoder.config.classes.items())

    def read(self, texts: Iterable[str], occasion: Occasion) -> dict[str, Reading]:
        wanted, known = dict.fromkeys(texts), occasion.known if self._is_general else {}
        read = {text: self._reading(WindowStream(*known[text]), occasion) for text in wanted if text in known}
        for stream in self._encoder.stream([text for text in wanted if text not in read]):
            read[stream.text] = self._reading(stream, occasion)
        return read

    def _reading(self, stream: WindowStream, occasion: Occasion) -> Reading:
        found, concerns, boundaries, is_plain = Assessment([], []), list[Concern](), None, True
        for read in stream.windows:
            language = occasion.languages.judged_as(stream.text[slice(*read.window.range)])
            score, least = self._score(read, language), occasion.policy.lowest_review(language)
            if score >= least and not read.depth:  # A low threshold, or the n-grams, ask for more than the exit gave.
                depth = self._encoder.depth(read)
                read = read._replace(outlook=depth.scores.outlook, depth=depth)
                score = self._score(read, language)
            found.scores.append((score, read.depth.scores if read.depth and self._is_general else None))
            concerns += self._concerns.concerns(stream.text, read, language, occasion.policy)
            is_plain &= not read.depth
            if read.depth and score >= least:
                classes = read.depth.scores.classes
                native_label, label = self._classes[classes.index(max(classes[1:]), 1)]
                targets = _targets(read.depth.scores.targets, hateful=label == "hate")
                boundaries, names = boundaries or Boundaries(stream.text), [target.name for target in targets]
                for span in self._spans.spans(stream.text, boundaries, read.window, read.depth.states, names):
                    found.findings.append(Finding(span, score, language, label, native_label, targets))
        return Reading(found._replace(concerns=tuple(concerns)), is_plain)

    def _score(self, read: EncodedWindow, language: Language) -> float:
        calibration = self._encoder.config.calibration_for(language)
        ngrams = self._encoder.ngrams.toxic_log_odds(read.window.text) if calibration.ngram_slope else 0.0
        threat = read.depth.scores.kinds["threat"] if read.depth else 0.0
        return probability(self._encoder.config.log_odds(language, read.outlook.toxic, ngrams, threat))


def _targets(chances: dict[TargetName, float], *, hateful: bool) -> list[Target]:
    """Hate always has a target, so there the likeliest one counts."""
    threshold = min(_TARGET_THRESHOLD, max(chances.values())) if hateful else _TARGET_THRESHOLD
    return [Target(name=name, score=round(chance, 4)) for name, chance in chances.items() if chance >= threshold]
