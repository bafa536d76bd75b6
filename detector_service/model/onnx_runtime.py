"""The encoder in int8 on the CPU."""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from detector_service.model.checkpoint import Checkpoint
from detector_service.model.onnx_graph import encoder_graph
from detector_service.model.runtime import States


class OnnxRuntime:
    """Runs each window alone, on the calling thread. Callers use more cores by calling from more threads.

    Activations are quantised per run, so in a batch one comment would move another's score, and a
    rewrite that passed the critic could fail when sent again. Alone, a window also needs no padding.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        # Without VNNI, products of unsigned and signed bytes can saturate. This avoids them there.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            encoder_graph(checkpoint), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, windows: Sequence[Sequence[int]]) -> list[States]:
        return [self._encode_one(np.array([ids], np.int64)) for ids in windows]

    def _encode_one(self, ids: np.ndarray) -> States:
        positions = np.arange(ids.size, dtype=np.int64)[None]
        last, middle = self._session.run(None, {"ids": ids, "positions": positions})
        return States(last[0], middle[0])
