"""How long a comment that arrives now would wait for the detector."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_MEMORY_SECONDS = 2.0
_LEAST_EVIDENCE_SECONDS = 0.1


class Pace:
    """The work in hand, over the speed at which work has lately been done while there was any."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last = clock()
        self.waiting = 0
        self._done = 0.0
        self._busy_seconds = 0.0

    @property
    def expected_seconds(self) -> float:
        is_known = self._done and self._busy_seconds >= _LEAST_EVIDENCE_SECONDS
        return self.waiting * self._busy_seconds / self._done if is_known else 0.0

    @contextmanager
    def doing(self, cost: int) -> Iterator[None]:
        self._advance(cost)
        try:
            yield
        finally:
            self._advance(-cost)
        self._done += cost  # Work that failed or was given up says nothing of the speed.

    def _advance(self, change: int) -> None:
        now = self._clock()
        if self.waiting:
            kept = math.exp((self._last - now) / _MEMORY_SECONDS)
            self._done *= kept
            self._busy_seconds = _MEMORY_SECONDS - (_MEMORY_SECONDS - self._busy_seconds) * kept
        self._last = now
        self.waiting += change
