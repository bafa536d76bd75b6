"""What the detector asks of a runtime."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from aegis_detector.model.checkpoint import Floats
from aegis_shared.taxonomy import ConcernName


class Outlook(NamedTuple):
    """A window's log-odds, before calibration."""

    toxic: float
    concerns: dict[ConcernName, float]


Stop = Callable[[Floats], Outlook | None]
"""A window's outlook, if its middle states show that the later layers are not needed."""


class States(NamedTuple):
    """The states of one window, each of shape (tokens, hidden)."""

    last: Floats | Outlook
    """The outlook where the encoder stopped early."""
    middle: Floats
    """From the layer that the critic measures fidelity on."""


class Runtime(Protocol):
    def encode(self, windows: Sequence[Sequence[int]], stop: Stop | None = None) -> Iterable[States]: ...
