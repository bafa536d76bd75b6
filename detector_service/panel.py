"""Which detector judges a comment: the one for its language, or else the one for all three."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from detector_service.detector import Detector
from detector_service.reader import Reader, Reading
from shared.detection import Action, Detection
from shared.inner import Rating
from shared.policy import DEFAULT_POLICY, Policy
from shared.profiles import DEFAULT_PROFILE, Profile
from shared.scripts import script_weights
from shared.taxonomy import Language


class Panel:
    def __init__(
        self, general: Reader, specialists: Mapping[Language, Reader] | None = None, profile: Profile = DEFAULT_PROFILE
    ) -> None:
        self._general = Detector(general, profile)
        self._specialists = {
            language: Detector(reader, profile, categoriser=general) for language, reader in (specialists or {}).items()
        }

    def detect(
        self, texts: Sequence[str], hint: Language | None = None, policy: Policy = DEFAULT_POLICY
    ) -> list[Detection]:
        if not self._specialists:
            return self._general.detect(texts, hint, policy)
        docket: dict[Detector, list[str]] = {}
        for text in dict.fromkeys(texts):
            for detector in self._judges(text):
                docket.setdefault(detector, []).append(text)
        verdicts: dict[str, list[Detection]] = {text: [] for text in texts}
        for detector, own in docket.items():
            for text, detection in zip(own, detector.detect(own, hint, policy), strict=True):
                verdicts[text].append(detection)
        return [max(verdicts[text], key=_severity) for text in texts]

    def judge(self, reading: Reading, hint: Language | None, policy: Policy) -> Detection:
        """What `detect` gives, for a text that the general model has read."""
        if self._specialists:
            return self.detect([reading.text], hint, policy)[0]
        return self._general.judge(reading, hint, policy)

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        """Only the general model knows the kinds of abuse."""
        ratings = self._general.rate(texts)
        if self._specialists:
            for rating, detection in zip(ratings, self.detect(texts), strict=True):
                rating.detection = detection
        return ratings

    def _judges(self, text: str) -> Iterator[Detector]:
        """A detector for one language may miss abuse in another, so mixed text gets both verdicts.

        The text alone decides, and not the caller's hint: a rewrite must meet the same judges when sent again.
        """
        weights = {language: weight for language, weight in script_weights(text).items() if weight}
        specialist = self._specialists.get(max(weights, key=weights.__getitem__)) if weights else None
        if specialist:
            yield specialist
        if not specialist or len(weights) > 1:
            yield self._general


def _severity(detection: Detection) -> tuple[bool, int, float]:
    return bool(detection.toxic), get_args(Action).index(detection.action), detection.score or 0.0
