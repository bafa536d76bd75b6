"""The encoder in int8 on the CPU."""

from collections.abc import Iterator, Sequence

import numpy as np
import onnxruntime

from detector_service.model.checkpoint import Checkpoint
from detector_service.model.onnx_graph import Weights, encoder_graph, largest_product_graph
from detector_service.model.runtime import States


def open_session(graph: bytes, weights: Weights, *, unsigned_weights: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned_weights)))
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
    options.add_external_initializers(list(weights), values)
    # The fused sum and norm is several times slower than the two apart.
    session = onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    session.borrowed_weights = values  # Some releases read them in place.
    return session


def products_saturate() -> bool:
    """Whether this CPU clips sums of signed byte products, as x86 without VNNI does. Unsigned ones are slower."""
    session = open_session(*largest_product_graph(), unsigned_weights=False)
    [product] = session.run(None, {"ones": np.ones((1, 64), np.float32)})
    return not np.allclose(product, 64, rtol=1e-3)


class OnnxRuntime:
    """Runs each window alone, on the calling thread. Callers use more cores by calling from more threads.

    Activations are quantised per run, so in a batch one comment would move another's score, and a
    rewrite that passed the critic could fail when sent again. Alone, a window also needs no padding.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        onnxruntime.disable_telemetry_events()
        self._session = open_session(*encoder_graph(checkpoint), unsigned_weights=products_saturate())

    def encode(self, windows: Sequence[Sequence[int]]) -> Iterator[States]:
        return (self._encode_one(np.array([ids], np.int64)) for ids in windows)

    def _encode_one(self, ids: np.ndarray) -> States:
        positions = np.arange(ids.size, dtype=np.int64)[None]
        last, middle = self._session.run(None, {"ids": ids, "positions": positions})
        return States(last[0], middle[0])
