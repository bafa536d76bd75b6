"""Keeping what a model knows while it learns a few new rows."""

import random
from pathlib import Path

import torch

from aegis_detector.model.checkpoint import Checkpoint
from aegis_shared.scripts import script_language
from aegis_training.data.example import Example
from aegis_training.learning.batches import Batches
from aegis_training.learning.corpus import Source
from aegis_training.learning.distillation import Teacher
from aegis_training.learning.features import Featuriser
from aegis_training.learning.network import Network

_COMMENTS = Path(__file__).with_name("rehearsal.txt")
_BATCH_SIZE = 24
_WEIGHT = 4.0


class Rehearsal:
    """At each step, the network must still answer a batch of varied comments as it did at the start."""

    def __init__(self, base: Checkpoint, device: torch.device, steps: int) -> None:
        texts = _COMMENTS.read_text(encoding="utf-8").splitlines()
        texts = random.Random(0).choices(texts, k=steps * _BATCH_SIZE)
        # No label is read. Rows that are called harmless may be joined into longer ones.
        source = Source("rehearsal", "", [Example(text, script_language(text), toxic=0.0) for text in texts])
        self._batches = Batches([source], Featuriser(base), 1, _BATCH_SIZE, 0, augments=True)
        self._teacher = Teacher(base, device)
        self._device = device

    def loss(self, network: Network, step: int) -> torch.Tensor:
        batch = self._batches[step % len(self._batches)]
        assert batch is not None
        return _WEIGHT * self._teacher.loss(network, batch.to(self._device))
