"""A linear model over hashed runs of characters, for Korean, Chinese and Japanese.

The encoder's vocabulary cuts their slang and misspellings into pieces that mean other things. This model errs
elsewhere, so the two together beat either. In English it adds nothing.
"""

import math

import numpy as np
from numpy.typing import NDArray

from aegis_detector.model.checkpoint import Checkpoint

NGRAM_TENSORS = WEIGHTS, RARITIES, BIAS = "ngrams.weight", "ngrams.rarity", "ngrams.bias"
BITS = 18

_LONGEST_RUN = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def buckets(normalised: str) -> NDArray[np.intp]:
    points = np.frombuffer(f" {normalised} ".encode("utf-32-le"), np.uint32).astype(np.uint64)
    runs = [points * _MULTIPLIER]
    for skipped in range(1, _LONGEST_RUN):
        runs.append(((runs[-1][:-1] >> 7) + points[skipped:]) * _MULTIPLIER)
    # `np.unique` takes several times as long on so few.
    return np.fromiter(set((np.concatenate(runs) >> 64 - BITS).tolist()), np.intp)


class Ngrams:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tensors = {name: checkpoint.dequantised(name) for name in NGRAM_TENSORS if name in checkpoint.tensors}

    def toxic_log_odds(self, normalised: str) -> float:
        if not self._tensors:
            return 0.0
        found = buckets(normalised)
        weights, rarities = self._tensors[WEIGHTS][found], self._tensors[RARITIES][found]
        return float(weights.dot(rarities)) / max(math.sqrt(rarities.dot(rarities)), 1.0) + self._tensors[BIAS].item()
