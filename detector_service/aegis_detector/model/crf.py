"""Viterbi decoding of intensity BIO tags, for every runtime."""

from operator import add

from aegis_detector.model.checkpoint import Floats
from aegis_shared.taxonomy import TAGS

OUTSIDE, B_SOFT, I_SOFT, B_HARD, I_HARD = range(len(TAGS))

_FORBIDDEN = -1e4


def constrain(start: Floats, transitions: Floats) -> tuple[Floats, Floats]:
    """Let an I tag follow only a B or an I of the same intensity."""
    start, transitions = start.copy(), transitions.copy()
    for begin, inside in ((B_SOFT, I_SOFT), (B_HARD, I_HARD)):
        start[inside] = _FORBIDDEN
        transitions[[tag for tag in range(len(TAGS)) if tag not in (begin, inside)], inside] = _FORBIDDEN
    return start, transitions


class CrfDecoder:
    """In plain Python, because with five tags a step is less work than a call to NumPy."""

    def __init__(self, start: Floats, transitions: Floats, end: Floats) -> None:
        start, transitions = constrain(start, transitions)
        self._start, self._into, self._end = start.tolist(), transitions.T.tolist(), end.tolist()

    def decode(self, emissions: Floats) -> list[int]:
        """The best valid tags for log-probabilities of shape (units, tags)."""
        first, *later = emissions.tolist()
        steps = [scores := list(map(add, self._start, first))]
        for emission in later:
            outside, b_soft, i_soft, b_hard, i_hard = scores
            scores = [
                own + max(outside + into[0], b_soft + into[1], i_soft + into[2], b_hard + into[3], i_hard + into[4])
                for own, into in zip(emission, self._into, strict=True)
            ]
            steps.append(scores)
        tags, onward = [], self._end
        for scores in reversed(steps):
            totals = list(map(add, scores, onward))
            tags.append(totals.index(max(totals)))
            onward = self._into[tags[-1]]
        return tags[::-1]
