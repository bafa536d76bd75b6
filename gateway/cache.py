"""Where results are kept: in this process, or in a Redis that gateways share."""

import logging
from collections.abc import Mapping, Sequence
from typing import Protocol

from cachetools import TTLCache
from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis

from shared.metrics import CACHE_ERRORS
from shared.settings import Settings

logger = logging.getLogger(__name__)

_MEMORY_BYTES = 32 * 1024 * 1024
_ENTRY_OVERHEAD_BYTES = 400
_REDIS_SECONDS = 0.1


class Cache(Protocol):
    """Never fails: what cannot be read is a miss."""

    async def get(self, keys: Sequence[str]) -> list[bytes | None]: ...
    async def put(self, entries: Mapping[str, bytes]) -> None: ...
    async def aclose(self) -> None: ...


class MemoryCache:
    def __init__(self, ttl: float) -> None:
        self._entries: TTLCache[str, bytes] = TTLCache(_MEMORY_BYTES, ttl, getsizeof=_size)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get(key) for key in keys]

    async def put(self, entries: Mapping[str, bytes]) -> None:
        self._entries.update({key: value for key, value in entries.items() if _size(value) <= _MEMORY_BYTES})

    async def aclose(self) -> None:
        self._entries.clear()


def _size(value: bytes) -> int:
    return len(value) + _ENTRY_OVERHEAD_BYTES


class RedisCache:
    def __init__(self, url: str, ttl: int) -> None:
        seconds = dict.fromkeys(("timeout", "socket_timeout", "socket_connect_timeout"), _REDIS_SECONDS)
        self._redis = Redis.from_pool(BlockingConnectionPool.from_url(url, **seconds))
        self._ttl = ttl

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        try:
            return [value if isinstance(value, bytes) else None for value in await self._redis.mget(keys)]
        except RedisError as error:
            _report(error)
            return [None] * len(keys)

    async def put(self, entries: Mapping[str, bytes]) -> None:
        try:
            async with self._redis.pipeline(transaction=False) as pipeline:
                for key, value in entries.items():
                    pipeline.set(key, value, ex=self._ttl)
                await pipeline.execute()
        except RedisError as error:
            _report(error)

    async def aclose(self) -> None:
        await self._redis.aclose()


def _report(error: RedisError) -> None:
    CACHE_ERRORS.inc()
    # The message of a failed pipeline quotes the value that was being stored.
    logger.warning("Redis failed (%s), so the cache is passed over", type(error).__name__)


def open_cache(settings: Settings) -> Cache | None:
    if not settings.cache_ttl:
        return None
    return RedisCache(settings.redis_url, settings.cache_ttl) if settings.redis_url else MemoryCache(settings.cache_ttl)
