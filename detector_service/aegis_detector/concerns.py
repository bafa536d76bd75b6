"""Finding self-harm, doxxing and sexual talk in a window."""

from collections.abc import Iterator

import numpy as np

from aegis_detector.encoder import EncodedWindow, TextEncoder
from aegis_detector.model.heads import probability
from aegis_detector.model.runtime import Outlook
from aegis_detector.text.boundaries import Boundaries
from aegis_detector.text.phone_numbers import phone_numbers
from aegis_shared.detection import Concern
from aegis_shared.edits import Range, merge_ranges
from aegis_shared.policy import Policy
from aegis_shared.taxonomy import ConcernName, Language

_FOR_A_PHONE_NUMBER = 2.0
"""Log-odds. The model cannot tell a number that can be dialled from any other digits."""
_OF_THE_PEAK = 0.5
_MAX_GAP = 3


class ConcernFinder:
    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder = encoder
        self._limits = encoder.config.concern_limits or {}

    def score(self, outlook: Outlook, name: ConcernName, evidence: float = 0.0) -> float:
        return probability(outlook.concerns[name] - self._limits.get(name, 0.0) + evidence)

    def concerns(self, text: str, read: EncodedWindow, language: Language, policy: Policy) -> Iterator[Concern]:
        for name in read.outlook.concerns:
            least, numbers = policy.concern_review(name), []
            if name == "doxxing" and self.score(read.outlook, name, _FOR_A_PHONE_NUMBER) >= least:
                numbers = phone_numbers(text, read.window.range, language)
            if (score := self.score(read.outlook, name, _FOR_A_PHONE_NUMBER * bool(numbers))) >= least:
                for start, end in merge_ranges([*self._extents(text, read, name), *numbers]):
                    yield Concern(name=name, score=score, start=start, end=end)

    def _extents(self, text: str, read: EncodedWindow, name: ConcernName) -> Iterator[Range]:
        """The runs of words that bear on it most."""
        units, (first, last) = read.window.units(), read.window.range
        chances = self._encoder.heads.extent(self._encoder.depth(read).states, name)[[unit.token for unit in units]]
        inside = np.flatnonzero(chances >= _OF_THE_PEAK * chances.max(initial=0))
        boundaries = Boundaries(text[first:last])
        for run in np.split(inside, np.flatnonzero(np.diff(inside) > _MAX_GAP) + 1) if units else ():
            start, end = boundaries.snap(units[run[0]].start - first, units[run[-1]].end - first)
            yield first + start, first + end
