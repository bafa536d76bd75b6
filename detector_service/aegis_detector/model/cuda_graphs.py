"""Recorded CUDA graphs of the encoder, for a few shapes of batch.

A pass is a hundred small kernels. Launching them from Python takes longer than running them, and far longer
while other threads hold the interpreter's lock. A graph launches them all in one call.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch

MAX_ROWS = 64

_ROWS = (1, 4, 16, MAX_ROWS)
_WIDTHS = (32, 64)
_WARM_UPS = 2

Pass = Callable[[torch.Tensor], torch.Tensor]


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    ids: torch.Tensor
    states: torch.Tensor


class Graphs:
    """For one thread at a time. The graphs share their memory, so each call's result lasts only until the next."""

    def __init__(self, encode: Pass, window_tokens: int, padding: int) -> None:
        self._padding = padding
        self._pool = torch.cuda.graph_pool_handle()
        widths = [*(width for width in _WIDTHS if width < window_tokens), window_tokens]
        largest_first = sorted(((rows, width) for rows in _ROWS for width in widths), reverse=True)
        self._recordings = {shape: self._record(encode, shape) for shape in largest_first}

    def __call__(self, ids: torch.Tensor) -> torch.Tensor:
        rows, width = ids.shape
        shape = min(shape for shape in self._recordings if shape[0] >= rows and shape[1] >= width)
        recording = self._recordings[shape]
        recording.ids.copy_(
            torch.nn.functional.pad(ids, (0, shape[1] - width, 0, shape[0] - rows), value=self._padding)
        )
        recording.graph.replay()
        return recording.states[:rows, :, :width]

    def _record(self, encode: Pass, shape: tuple[int, int]) -> _Recording:
        ids, graph = torch.zeros(shape, dtype=torch.int64, device="cuda"), torch.cuda.CUDAGraph()
        for _ in range(_WARM_UPS):
            encode(ids)
        with torch.cuda.graph(graph, self._pool):
            states = encode(ids)
        return _Recording(graph, ids, states)
