"""The detector and the generator as separate services."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar, cast

import httpx
from pydantic import TypeAdapter

from shared.detection import Detection
from shared.encoding import to_json
from shared.errors import AegisError, DetectorUnavailableError, GeneratorUnavailableError
from shared.inner import (
    Candidates,
    Critique,
    DetectRequest,
    GenerateRequest,
    Generation,
    Passage,
    ServiceInfo,
    Suggestions,
)
from shared.logs import request_id
from shared.taxonomy import Language

T = TypeVar("T")

_VERSION_SECONDS = 2
_CONNECT_SECONDS = 2
# The detector gets this long to answer, and more for more text.
_BASE_SECONDS = 10
_BYTES_A_SECOND = 2000
_adapter = cache(TypeAdapter)


class _Remote:
    _name: str
    _unavailable: type[AegisError]

    def __init__(self, url: str, key: str | None) -> None:
        self._client = httpx.AsyncClient(
            base_url=url,
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
            # Below uvicorn's 5 s, so that we never reuse a connection that it is closing.
            limits=httpx.Limits(max_connections=256, keepalive_expiry=3),
        )
        self._version = ""
        self._version_expires = 0.0

    async def version(self) -> str:
        """Asked again every few seconds, so that a replaced model stops hitting its forerunner's results."""
        if time.monotonic() >= self._version_expires:
            self._version = (await self._call("/info", None, ServiceInfo, _CONNECT_SECONDS)).version
            self._version_expires = time.monotonic() + _VERSION_SECONDS
        return self._version

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _call(self, path: str, content: bytes | None, shape: type[T], seconds: float | None) -> T:
        try:
            reply = await self._client.request(
                "GET" if content is None else "POST",
                path,
                content=content,
                headers={"X-Request-ID": request_id.get()},
                timeout=httpx.Timeout(seconds, connect=_CONNECT_SECONDS),
            )
            return cast(T, _adapter(cast(Any, shape)).validate_python(reply.raise_for_status().json()))
        except (httpx.HTTPError, ValueError) as error:
            cause = f"status {reply.status_code}" if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
            raise self._unavailable(f"The {self._name} service gave no answer ({cause}).") from None


class RemoteDetector(_Remote):
    _name = "detector"
    _unavailable = DetectorUnavailableError

    async def detect(self, texts: Sequence[str], language: Language | None = None) -> list[Detection]:
        return await self._post("/detect", DetectRequest(texts=list(texts), language=language), list[Detection])

    async def critique(self, groups: Sequence[Candidates]) -> list[list[Critique]]:
        return await self._post("/critic", groups, list[list[Critique]])

    async def edit(self, passages: Sequence[Passage]) -> list[Suggestions]:
        return await self._post("/edit", passages, list[Suggestions])

    async def _post(self, path: str, body: object, shape: type[T]) -> T:
        content = to_json(body)
        return await self._call(path, content, shape, _BASE_SECONDS + len(content) / _BYTES_A_SECOND)


class RemoteGenerator(_Remote):
    _name = "generator"
    _unavailable = GeneratorUnavailableError

    async def generate(self, request: GenerateRequest) -> list[Generation]:
        # The rewriter holds the deadline.
        return await self._call("/generate", to_json(request), list[Generation], None)
