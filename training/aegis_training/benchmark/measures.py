"""What every interface is timed by. A figure's name gives its traffic and its measure."""

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from aegis_training.benchmark.traffic import Traffic

Figures = dict[str, float]

LATENCY = "median ms"
RATE = "comments a second"
ROUNDS = 3
_SETTLING_SECONDS = 0.3
"""After a batch, a lone comment is soon given two cores again."""


def seconds(call: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def one_and_many(one: Callable[[str], object], many: Callable[[Sequence[str]], object], traffic: Traffic) -> Figures:
    figures = {}
    for kind, texts in traffic.kinds.items():
        figures[f"{kind}, {RATE} in batches"] = len(texts) / median(seconds(many, texts) for _ in range(ROUNDS))
    time.sleep(_SETTLING_SECONDS)
    for kind, texts in traffic.kinds.items():
        figures[f"{kind}, {LATENCY}"] = 1000 * median(seconds(one, text) for text in texts)
    return figures
