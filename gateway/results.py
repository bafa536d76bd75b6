"""Looking results up before computing them."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from gateway.cache import Cache
from gateway.wire import Rewrite
from shared.detection import Detection
from shared.encoding import to_json
from shared.metrics import CACHE_LOOKUPS

Result = TypeVar("Result", Detection, Rewrite)


async def cached(
    cache: Cache,
    shape: type[Result],
    context: object,
    texts: Sequence[str],
    compute: Callable[[Sequence[str]], Awaitable[list[Result]]],
) -> list[Result]:
    """`context` is all besides the text that a result depends on."""
    prefix = to_json([shape.__name__, context])
    keys = {text: "aegis:" + hashlib.sha256(prefix + to_json(text)).hexdigest() for text in texts}
    stored = zip(keys, await cache.get(list(keys.values())), strict=True)
    results = {text: result for text, value in stored if value and (result := _parsed(shape, value))}
    missing = [text for text in keys if text not in results]
    CACHE_LOOKUPS.labels("hit").inc(len(results))
    if missing:
        CACHE_LOOKUPS.labels("miss").inc(len(missing))
        fresh = dict(zip(missing, await compute(missing), strict=True))
        await cache.put({keys[text]: to_json(result) for text, result in fresh.items() if not _is_degraded(result)})
        results |= fresh
    return [results[text] for text in texts]


def _parsed(shape: type[Result], value: bytes) -> Result | None:
    try:
        return shape.model_validate(json.loads(value))
    except ValueError:
        return None


def _is_degraded(result: Detection | Rewrite) -> bool:
    return isinstance(result, Rewrite) and result.degraded
