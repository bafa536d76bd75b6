"""Precision, recall and review load at each threshold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aegis_shared.errors import SetupError

# Scores crowd near 1, so the steps are finer there.
THRESHOLDS = (*(step / 100 for step in range(1, 100)), *(step / 1000 for step in range(991, 1000)))
_MIN_FLAGGED = 10


class Outcome(NamedTuple):
    """Of flagging some of the comments."""

    flagged: int
    precision: float
    recall: float
    load: float
    """The share of all comments that is flagged."""

    @classmethod
    def of(cls, are_flagged: ArrayLike, are_toxic: ArrayLike) -> "Outcome":
        flagged, caught = int(np.sum(are_flagged)), int(np.logical_and(are_flagged, are_toxic).sum())
        precision = caught / flagged if flagged else float("nan")
        return cls(flagged, precision, caught / max(1, int(np.sum(are_toxic))), float(np.mean(np.asarray(are_flagged))))


Curve = dict[float, Outcome]


def curve_of(scores: Sequence[float], are_toxic: Sequence[bool]) -> Curve:
    found, truth = np.array(scores), np.array(are_toxic)
    return {threshold: Outcome.of(found >= threshold, truth) for threshold in THRESHOLDS}


def threshold_for_precision(curve: Curve, wanted: float) -> float:
    """A precision that rests on a handful of comments does not count."""
    trusted = {threshold: outcome for threshold, outcome in curve.items() if outcome.flagged >= _MIN_FLAGGED}
    if not trusted:
        raise SetupError(f"No threshold flags {_MIN_FLAGGED} comments, which is too few to measure a precision on.")
    if not (fitting := {threshold: each for threshold, each in trusted.items() if each.precision >= wanted}):
        best = max(outcome.precision for outcome in trusted.values())
        raise SetupError(f"No threshold gives a precision of {wanted:g}. The best is {best:.3f}.")
    return _best_of(fitting)


def threshold_for_load(curve: Curve, wanted: float) -> float:
    if not (fitting := {threshold: outcome for threshold, outcome in curve.items() if outcome.load <= wanted}):
        least = min(outcome.load for outcome in curve.values())
        raise SetupError(f"No threshold flags as little as {wanted:g} of the comments. The least is {least:.3f}.")
    return _best_of(fitting)


def _best_of(fitting: Curve) -> float:
    """The most recall, for the fewest flags. Of those that tie, the nearest to the default."""
    return max(fitting, key=lambda at: (fitting[at].recall, -fitting[at].flagged, -abs(at - 0.5)))
