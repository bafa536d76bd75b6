"""Where results and usage counts are kept: in this process, or in a Redis that gateways share."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol

from cachetools import TTLCache
from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.client import Pipeline

from shared.errors import SetupError
from shared.metrics import CACHE_ERRORS
from shared.settings import Settings

logger = logging.getLogger(__name__)

_MEMORY_BYTES = 16 * 1024 * 1024
_ENTRY_OVERHEAD_BYTES = 400
_COUNTS = 100_000
_COUNT_SECONDS = 120
_REDIS_SECONDS = 0.12
_REDIS_REST_SECONDS = 1


class Store(Protocol):
    """Never fails: what cannot be read is a miss."""

    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...
    async def put(self, entries: Mapping[str, bytes]) -> None: ...
    async def add(self, key: str, amount: int) -> int:
        """The new count. Counts last two minutes."""

    async def aclose(self) -> None: ...


class MemoryStore:
    def __init__(self, ttl: float) -> None:
        self._entries: TTLCache[str, bytes] = TTLCache(_MEMORY_BYTES, ttl, getsizeof=_size)
        self._counts: TTLCache[str, int] = TTLCache(_COUNTS, _COUNT_SECONDS)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get(key) for key in keys]

    async def put(self, entries: Mapping[str, bytes]) -> None:
        self._entries.update({key: value for key, value in entries.items() if _size(value) <= _MEMORY_BYTES})

    async def add(self, key: str, amount: int) -> int:
        self._counts[key] = count = self._counts.get(key, 0) + amount
        return count

    async def aclose(self) -> None:
        self._entries.clear()


def _size(value: bytes) -> int:
    return len(value) + _ENTRY_OVERHEAD_BYTES


class RedisStore:
    def __init__(self, url: str, ttl: int) -> None:
        try:
            pool = BlockingConnectionPool.from_url(url)
            pool.make_connection()  # It connects to nothing, but checks the options.
        except (ValueError, TypeError):
            raise SetupError("AEGIS_REDIS_URL is not a URL such as redis://:PASSWORD@HOST:6379.") from None
        self._redis = Redis.from_pool(pool)
        self._ttl = ttl
        self._own = MemoryStore(ttl)
        self._rests_until = 0.0

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        replies = await self._send(lambda pipeline: [pipeline.mget(keys)])
        return replies[0] if replies else [None] * len(keys)

    async def put(self, entries: Mapping[str, bytes]) -> None:
        await self._send(lambda pipeline: [pipeline.set(key, value, ex=self._ttl) for key, value in entries.items()])

    async def add(self, key: str, amount: int) -> int:
        """Without Redis, each gateway still holds a key to the limit by its own count."""
        own = await self._own.add(key, amount)
        replies = await self._send(
            lambda pipeline: [pipeline.incrby(key, amount), pipeline.expire(key, _COUNT_SECONDS)]
        )
        return max(own, replies[0] if replies else 0)

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _send(self, commands: Callable[[Pipeline], list[Awaitable[Any]]]) -> list[Any] | None:
        """After a failure Redis is left alone for a moment, so that a request waits for it once at most."""
        if time.monotonic() < self._rests_until:
            return None
        try:
            async with asyncio.timeout(_REDIS_SECONDS), self._redis.pipeline(transaction=False) as pipeline:
                commands(pipeline)
                return await pipeline.execute()
        except (RedisError, OSError) as error:
            CACHE_ERRORS.inc()
            if time.monotonic() >= self._rests_until:
                # The message of a failed pipeline quotes the value that was being stored.
                logger.warning("Redis failed (%s), so the cache is passed over", type(error).__name__)
            self._rests_until = time.monotonic() + _REDIS_REST_SECONDS
            return None


def open_store(settings: Settings) -> Store:
    return RedisStore(settings.redis_url, settings.cache_ttl) if settings.redis_url else MemoryStore(settings.cache_ttl)
