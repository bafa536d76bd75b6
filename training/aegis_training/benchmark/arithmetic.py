"""How much of the machine's int8 arithmetic the service puts to use, and how much time goes elsewhere."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from aegis_detector.loading import load_detector
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_graph import largest_product_graph
from aegis_detector.model.onnx_runtime import OnnxRuntime, open_session, products_saturate
from aegis_detector.model.runtime import Outlook, States, Stop
from aegis_detector.workers import usable_cpus
from aegis_shared.settings import Settings
from aegis_training.benchmark.measures import Figures

_SIDE, _PRODUCTS = 1024, 100
_BATCH = 12


def _peak_operations() -> float:
    """A second, in large matrix products on the same runtime and cores."""
    session = open_session(*largest_product_graph(_SIDE, _SIDE), unsigned_weights=products_saturate())
    ones, started = np.ones((_SIDE, _SIDE), np.float32), time.perf_counter()
    with ThreadPoolExecutor(usable_cpus()) as pool:
        list(pool.map(lambda _: session.run(None, {"ones": ones}) and None, range(_PRODUCTS)))
    return _PRODUCTS * 2 * _SIDE**3 / (time.perf_counter() - started)


@dataclass
class _Tally:
    seconds: float = 0.0
    operations: int = 0


class _TalliedRuntime(OnnxRuntime):
    def __init__(self, tally: _Tally, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint)
        shape = checkpoint.config.encoder
        each = [4 * shape.hidden_size * (2 * layer.heads * shape.head_size + layer.neurons) for layer in shape.widths]
        self._to_the_exit, self._to_the_end = sum(each[: checkpoint.config.critic_layer]), sum(each)
        self._tally = tally

    def encode(self, windows: Sequence[Sequence[int]], stop: Stop | None = None) -> Iterator[States]:
        started = time.perf_counter()
        states = list(super().encode(windows, stop))
        self._tally.seconds += time.perf_counter() - started
        for last, middle in states:
            self._tally.operations += len(middle) * (
                self._to_the_exit if isinstance(last, Outlook) else self._to_the_end
            )
        return iter(states)


def use_of_the_cpu(texts: Sequence[str], comments_a_second: float) -> Figures:
    """For comments in batches, from their text to their detections, on one thread."""
    tally = _Tally()
    _, detector = load_detector(Settings.load().model, "default", partial(_TalliedRuntime, tally))
    detector.detect(texts)
    tally.seconds, tally.operations, started = 0.0, 0, time.perf_counter()
    for first in range(0, len(texts), _BATCH):
        detector.detect(texts[first : first + _BATCH])
    in_python, peak = time.perf_counter() - started - tally.seconds, _peak_operations()
    return {
        "the encoder, ms a comment": 1000 * tally.seconds / len(texts),
        "Python outside the encoder, ms a comment": 1000 * in_python / len(texts),
        "int8 peak, GOP/s": peak / 1e9,
        "share of it in batches, %": 100 * comments_a_second * tally.operations / len(texts) / peak,
    }
