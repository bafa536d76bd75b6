"""How much of the machine's int8 arithmetic the service puts to use, and how much time goes elsewhere."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from aegis_detector.loading import load_detector
from aegis_detector.model.model_set import ModelSet
from aegis_detector.model.onnx_graph import largest_product_graph
from aegis_detector.model.onnx_runtime import OnnxRuntime, open_session, products_saturate
from aegis_detector.model.runtime import States, Stop
from aegis_detector.text.windows import Windower
from aegis_detector.workers import usable_cpus
from aegis_shared.scripts import script_language
from aegis_shared.settings import Settings

_SIDE, _PRODUCTS = 1024, 100
_BATCH = 12


def peak_operations() -> float:
    """A second, in large matrix products on the same runtime and cores."""
    session = open_session(*largest_product_graph(_SIDE, _SIDE), unsigned_weights=products_saturate())
    ones, started = np.ones((_SIDE, _SIDE), np.float32), time.perf_counter()
    with ThreadPoolExecutor(usable_cpus()) as pool:
        list(pool.map(lambda _: session.run(None, {"ones": ones}) and None, range(_PRODUCTS)))
    return _PRODUCTS * 2 * _SIDE**3 / (time.perf_counter() - started)


def operations_a_comment(texts: Sequence[str]) -> float:
    """In the encoder's int8 products, for one reading of each whole comment."""
    general, specialists = ModelSet.load(Settings.load().model)
    operations = 0
    for text in texts:
        checkpoint = specialists.get(script_language(text), general)
        shape, windower = checkpoint.config.encoder, Windower(checkpoint.tokenizer, checkpoint.config.window_tokens)
        weights = shape.num_hidden_layers * shape.hidden_size * (4 * shape.hidden_size + 2 * shape.intermediate_size)
        operations += 2 * weights * sum(len(window.ids) for window in windower.windows(text))
    return operations / len(texts)


class _TimedRuntime(OnnxRuntime):
    seconds = 0.0

    def encode(self, windows: Sequence[Sequence[int]], stop: Stop | None = None) -> Iterator[States]:
        started = time.perf_counter()
        states = list(super().encode(windows, stop))
        _TimedRuntime.seconds += time.perf_counter() - started
        return iter(states)


def seconds_in_python(texts: Sequence[str]) -> float:
    """For a comment in a batch, from its text to its detection, less the time in the encoder."""
    _, detector = load_detector(Settings.load().model, "default", _TimedRuntime)
    detector.detect(texts)
    _TimedRuntime.seconds, started = 0.0, time.perf_counter()
    for first in range(0, len(texts), _BATCH):
        detector.detect(texts[first : first + _BATCH])
    return (time.perf_counter() - started - _TimedRuntime.seconds) / len(texts)
