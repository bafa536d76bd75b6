"""The encoder in int8 on the CPU."""

import math
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from aegis_detector.model.checkpoint import SCALE_SUFFIX, Checkpoint
from aegis_detector.model.config import WORD_TABLE
from aegis_detector.model.onnx_graph import Weights, largest_product_graph, lower_graph, upper_graph
from aegis_detector.model.runtime import States, Stop

_WINDOWS_A_CALL = 32
_CROWDED_SECONDS = 0.25


def open_session(
    graph: bytes, weights: Weights, *, unsigned_weights: bool = False, threads: int = 1
) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()  # For the builds that report through Windows.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned_weights)))
    borrowed = _hand_over(weights, options)
    # The fused sum and norm is several times slower than the two apart.
    session = onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    session.borrowed_weights = borrowed
    return session


def _hand_over(weights: Weights, options: onnxruntime.SessionOptions) -> list[onnxruntime.OrtValue]:
    """Gives what must outlive the session. Weights that come as files are copied, and freed once they are packed."""
    if hasattr(options, "add_external_initializers_from_files_in_memory"):
        files = [weight.reshape(-1).view(np.uint8) for weight in weights.values()]
        options.add_external_initializers_from_files_in_memory(list(weights), files, list(map(len, files)))
        return []
    # Release 1.23, which is the last for Intel Macs.
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
    options.add_external_initializers(list(weights), values)
    return values


def products_saturate() -> bool:
    """Whether this CPU clips sums of signed byte products, as x86 without VNNI does. Unsigned ones are slower."""
    session = open_session(*largest_product_graph(), unsigned_weights=False)
    [product] = session.run(None, {"ones": np.ones((1, 64), np.float32)})
    return not np.allclose(product, 64, rtol=1e-3)


class OnnxRuntime:
    """Runs each window alone. Callers use more cores by calling from more threads, and a lone caller gets two.

    Activations are quantised per run, so in a batch one comment would move another's score, and a
    rewrite that passed the critic could fail when sent again. Alone, a window also needs no padding.
    """

    def __init__(self, checkpoint: Checkpoint, cores: int = 1) -> None:
        halves = lower_graph(checkpoint), upper_graph(checkpoint)
        session = partial(open_session, unsigned_weights=products_saturate())
        self._narrow = [session(*half) for half in halves]
        # It gives the same bits sooner, but two callers on a core each get more done.
        self._wide = [session(*half, threads=2) for half in halves] if cores > 1 else self._narrow
        # Most of the weights. Inside the graph, each session would keep a copy.
        table = f"encoder.{WORD_TABLE}"
        self._words, self._scales = checkpoint.tensors[table], checkpoint.tensors[table + SCALE_SUFFIX]
        self._positions = np.arange(checkpoint.config.encoder.max_position_embeddings, dtype=np.int64)[None]
        self._process = os.getpid()
        self._first_caller = threading.Lock()
        self._crowded_at = -math.inf

    def encode(self, windows: Sequence[Sequence[int]], stop: Stop | None = None) -> Iterator[States]:
        # Several to a call, because each return to Python may have to wait for the interpreter's lock.
        for first in range(0, len(windows), _WINDOWS_A_CALL):
            with self._halves() as (lower, upper):
                [middles] = lower.run(None, self._inputs(windows[first : first + _WINDOWS_A_CALL]))
                outlooks = [stop(middle[0]) if stop else None for middle in middles]
                unsettled = [middle for middle, outlook in zip(middles, outlooks, strict=True) if not outlook]
                lasts = iter(upper.run(None, {"all middle": unsettled})[0] if unsettled else ())
            for middle, outlook in zip(middles, outlooks, strict=True):
                yield States(outlook or next(lasts)[0], middle[0])

    @contextmanager
    def _halves(self) -> Iterator[Sequence[onnxruntime.InferenceSession]]:
        # A fork has lost the wide sessions' second threads.
        if os.getpid() != self._process or not self._first_caller.acquire(blocking=False):
            self._crowded_at = time.monotonic()
            yield self._narrow
            return
        try:
            yield self._wide if time.monotonic() - self._crowded_at > _CROWDED_SECONDS else self._narrow
        finally:
            self._first_caller.release()

    def _inputs(self, windows: Sequence[Sequence[int]]) -> dict[str, list[NDArray[Any]]]:
        ids = np.fromiter(chain.from_iterable(windows), np.intp)
        words = self._words[ids] * self._scales[ids, None]
        places = pairwise(accumulate(map(len, windows), initial=0))
        return {
            "all words": [words[None, start:end] for start, end in places],
            "all positions": [self._positions[:, : len(window)] for window in windows],
        }
