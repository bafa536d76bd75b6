"""What the detector asks of a runtime."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from aegis_detector.model.checkpoint import Floats

Stop = Callable[[Floats], bool]
"""Whether a window's middle states show that its later layers are not needed."""


class States(NamedTuple):
    """The states of one window, each of shape (tokens, hidden)."""

    last: Floats | None
    """None where the encoder stopped early."""
    middle: Floats
    """From the layer that the critic measures fidelity on."""


class Runtime(Protocol):
    def encode(self, windows: Sequence[Sequence[int]], stop: Stop | None = None) -> Iterable[States]: ...
