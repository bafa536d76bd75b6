"""Which requests are taken on: by their key's usage and the work in hand."""

import hashlib
import math
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext

from aegis_gateway.admission.pace import Pace
from aegis_gateway.admission.store import Store
from aegis_shared.errors import AegisError, OverloadedError, RateLimitedError
from aegis_shared.metrics import QUEUED

# Even an empty text takes about as long as this many characters.
_TEXT_OVERHEAD = 40
_MAX_QUICK_CHARACTERS = 2000
_BULK_ROOM = 5
_LLM_ROOM = 3
_PASSES_TO_REWRITE = 2
_WINDOW_SECONDS = 60
_MAX_WAIT_SECONDS = 0.6
_ALWAYS_ROOM = 8000
"""Characters that may wait however slow the detector has been, so that one stall does not refuse ordinary traffic."""
_FULL = "The service has more work than it can take. Send the request again shortly."


def _cost(texts: Sequence[str]) -> int:
    return sum(len(text) + _TEXT_OVERHEAD for text in texts)


class RateLimit:
    def __init__(self, store: Store, characters_a_minute: int) -> None:
        self._store = store
        self._limit = characters_a_minute

    @asynccontextmanager
    async def charging(self, caller: str, texts: Sequence[str]) -> AsyncIterator[None]:
        """The request that crosses the limit is still served, so that none is too large ever to be."""
        if not (caller and self._limit):
            yield
            return
        window, elapsed = divmod(time.time(), _WINDOW_SECONDS)
        key, cost = "aegis:usage:" + hashlib.sha256(f"{caller} {window}".encode()).hexdigest(), _cost(texts)
        try:
            if await self._store.add(key, cost) - cost >= self._limit:
                message = f"This key has used its {self._limit:,} characters for this minute."
                raise RateLimitedError(message, retry_after=math.ceil(_WINDOW_SECONDS - elapsed))
            yield
        except AegisError:
            await self._store.add(key, -cost)
            raise


class Backlog:
    """The characters taken on and not yet answered. Batches and long comments are counted apart, and shed first."""

    def __init__(self, characters: int) -> None:
        self._limit = characters
        self._queued = {"quick": 0, "bulk": 0}
        self._pace = Pace()
        for lane in self._queued:
            QUEUED.labels(lane).set(0)

    @property
    def may_wait_for_llm(self) -> bool:
        """Comments that wait for the LLM stay in the backlog, and must not crowd out the rest."""
        return _LLM_ROOM * self._queued["quick"] < self._limit

    def require_room(self) -> None:
        """For even the smallest request."""
        if self._fullness >= 1:
            raise OverloadedError(_FULL)

    @contextmanager
    def holding(self, texts: Sequence[str], *, rewrites: bool = False) -> Iterator[None]:
        cost = _cost(texts) * (_PASSES_TO_REWRITE if rewrites else 1)
        lane = "quick" if len(texts) == 1 and len(texts[0]) <= _MAX_QUICK_CHARACTERS else "bulk"
        self.require_room()
        if lane == "bulk" and (2 * self._fullness >= 1 or 0 < self._queued[lane] > _BULK_ROOM * self._limit - cost):
            raise OverloadedError(_FULL)
        self._change(lane, cost)
        try:
            # A rewrite may wait seconds for an LLM, which says nothing of the detector's pace.
            with self._pace.doing(cost) if lane == "quick" and not rewrites else nullcontext():
                yield
        finally:
            self._change(lane, -cost)

    @property
    def _fullness(self) -> float:
        by_wait = self._pace.expected_seconds / _MAX_WAIT_SECONDS if self._pace.waiting >= _ALWAYS_ROOM else 0
        return max(self._queued["quick"] / self._limit, by_wait)

    def _change(self, lane: str, characters: int) -> None:
        self._queued[lane] += characters
        QUEUED.labels(lane).set(self._queued[lane])
