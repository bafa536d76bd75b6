"""Which detector judges a comment: the one for its language, or else the one for all three."""

from collections.abc import Mapping, Sequence
from typing import get_args

from detector_service.detector import Detector, likeliest_first
from detector_service.reader import Reader, Reading
from detector_service.spans import merged
from detector_service.text.normalise import normalise
from shared.detection import Action, Detection
from shared.inner import Rating
from shared.policy import DEFAULT_POLICY, Policy
from shared.profiles import DEFAULT_PROFILE, Profile
from shared.scripts import script_language, script_weights
from shared.taxonomy import LABELS, Language


class Panel:
    def __init__(
        self, general: Reader, specialists: Mapping[Language, Reader] | None = None, profile: Profile = DEFAULT_PROFILE
    ) -> None:
        readers = specialists or {}
        parts = [reader.version for reader in (*readers.values(), general)]
        self.name = "+".join(parts if profile == DEFAULT_PROFILE else [*parts, profile.name])
        """It stands in every verdict, because any of the parts may have shaped one."""
        self._general = Detector(general, profile, name=self.name)
        self._specialists = {language: Detector(own, profile, general, self.name) for language, own in readers.items()}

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
        return [_joined(text, verdicts[text]) for text in texts]

    def judge(self, reading: Reading, hint: Language | None, policy: Policy) -> Detection:
        """What `detect` gives, for a text that the general model has read."""
        if self._specialists and self._judges(reading.text) != [self._general]:
            return self.detect([reading.text], hint, policy)[0]
        return self._general.judge(reading, hint, policy)

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        """Only the general model knows the kinds of abuse, and none can be likelier than abuse itself."""
        ratings = self._general.rate(texts)
        if self._specialists:
            for rating, detection in zip(ratings, self.detect(texts), strict=True):
                toxicity = detection.score or 0.0
                rating.categories = {name: min(chance, toxicity) for name, chance in rating.categories.items()}
                rating.detection, rating.severe = detection, min(rating.severe, toxicity)
        return ratings

    def _judges(self, text: str) -> list[Detector]:
        """A detector for one language may miss abuse in another, so mixed text gets both verdicts.

        The text alone decides, and not the caller's hint: a rewrite must meet the same judges when sent again.
        """
        normalised = normalise(text).text
        scripts = sum(map(bool, script_weights(normalised).values()))
        if not (scripts and (specialist := self._specialists.get(script_language(normalised)))):
            return [self._general]
        return [specialist, self._general] if scripts > 1 else [specialist]


def _joined(text: str, verdicts: list[Detection]) -> Detection:
    """The sterner verdict, with all that either found."""
    sterner = max(verdicts, key=lambda each: (bool(each.toxic), get_args(Action).index(each.action), each.score or 0))
    if len(verdicts) == 1 or not sterner.toxic:
        return sterner
    worse = max(verdicts, key=lambda each: LABELS.index(each.label or "normal"))
    found = {
        "label": worse.label,
        "native_label": worse.native_label,
        "targets": likeliest_first(target for each in verdicts for target in each.targets),
        "spans": merged(text, [span for each in verdicts for span in each.spans]),
    }
    return sterner.model_copy(update=found)
