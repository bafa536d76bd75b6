"""A linear model over hashed runs of characters, for Korean, Chinese and Japanese.

The encoder's vocabulary cuts their slang and misspellings into pieces that mean other things. This model errs
elsewhere, so the two together beat either. In English it adds nothing.
"""

import numpy as np
from numpy.typing import NDArray

from aegis_detector.model.checkpoint import Checkpoint

NGRAM_TENSORS = WEIGHTS, RARITIES, BIAS = "ngrams.weight", "ngrams.rarity", "ngrams.bias"
BITS = 18

_LONGEST_RUN = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def buckets(normalised: str) -> NDArray[np.uint64]:
    points = np.frombuffer(f" {normalised} ".encode("utf-32-le"), np.uint32).astype(np.uint64)
    runs = [points * _MULTIPLIER]
    for skipped in range(1, _LONGEST_RUN):
        runs.append(((runs[-1][:-1] >> np.uint64(7)) + points[skipped:]) * _MULTIPLIER)
    return np.unique(np.concatenate(runs) >> np.uint64(64 - BITS))


class Ngrams:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tensors = {name: tensor for name, tensor in checkpoint.tensors.items() if name.startswith("ngrams.")}

    def toxic_log_odds(self, normalised: str) -> float:
        if not self._tensors:
            return 0.0
        found = buckets(normalised)
        weights, rarities = (self._tensors[name][found].astype(np.float32) for name in (WEIGHTS, RARITIES))
        return float(weights @ rarities / max(float(np.linalg.norm(rarities)), 1.0) + self._tensors[BIAS][0])
