"""Stepping the network's weights, each kind at its own rate."""

from functools import partial
from typing import Any

import torch
from torch.optim.lr_scheduler import LambdaLR

from aegis_training.learning.network import Network
from aegis_training.learning.schedule import Method, Schedule, rate_factor


class Optimiser:
    def __init__(self, network: Network, schedule: Schedule, method: Method, steps: int) -> None:
        table, rate = network.encoder.get_input_embeddings(), schedule.learning_rate
        assert isinstance(table, torch.nn.Embedding)
        table.sparse = method.sparse_words
        heads = [weight for name, weight in network.named_parameters() if "_head." in name]
        words = {"params": [table.weight], "lr": method.word_rate_factor * rate}
        dense: list[dict[str, Any]] = [
            {"params": [weight for weight in network.encoder.parameters() if weight is not table.weight]},
            {"params": heads, "lr": method.head_rate_factor * rate},
            *([] if method.sparse_words else [words]),
        ]
        self._clipped = [weight for group in dense for weight in group["params"]]
        self._optimisers = [
            torch.optim.AdamW(dense, lr=rate, weight_decay=schedule.weight_decay, fused=True),
            *([torch.optim.SparseAdam([words])] if method.sparse_words else []),
        ]
        self._rates = [LambdaLR(each, partial(rate_factor, total=steps)) for each in self._optimisers]

    @property
    def parts(self) -> dict[str, Any]:
        """What a run must save to resume."""
        return {f"optimiser {place}": part for place, part in enumerate([*self._optimisers, *self._rates])}

    def step(self, scaler: torch.GradScaler) -> None:
        for optimiser in self._optimisers:
            scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(self._clipped, 1.0)
        for optimiser, rates in zip(self._optimisers, self._rates, strict=True):
            scaler.step(optimiser)
            optimiser.zero_grad()
            rates.step()
        scaler.update()
