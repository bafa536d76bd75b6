"""The detector and the generator as separate services."""

import asyncio
import json
import math
import time
from collections import deque
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import aiohttp
from pydantic import TypeAdapter

from aegis_shared.connections import renewal_headers, tls_context
from aegis_shared.detection import Detection
from aegis_shared.encoding import to_json
from aegis_shared.errors import AegisError, DetectorUnavailableError, GeneratorUnavailableError
from aegis_shared.logs import request_id
from aegis_shared.policy import DEFAULT_POLICY, Policy
from aegis_shared.service_messages import (
    Appraisal,
    Candidates,
    CriticRequest,
    Critique,
    DetectRequest,
    EditRequest,
    GenerateRequest,
    Generation,
    Passage,
    Rating,
    ServiceInfo,
)
from aegis_shared.taxonomy import Language

T = TypeVar("T")

_VERSION_SECONDS = 2
_CONNECT_SECONDS = 2
_SHUNNED_SECONDS = 10
_TRIES_OF_ONE_ADDRESS = 3
# The detector gets this long to answer, and more for more text.
_BASE_SECONDS = 10
_BYTES_A_SECOND = 2000
_CONNECTION_LOST = aiohttp.ClientConnectionError, aiohttp.ClientPayloadError
_adapter = cache(TypeAdapter)


class _Remote:
    _name: str
    _unavailable: type[AegisError]
    _version_outlives_it: bool
    """Whether cached results are still served while the service is down."""

    def __init__(self, urls: str, key: str | None, ca_file: Path | None = None) -> None:
        self._urls = deque(url.strip().rstrip("/") for url in urls.split(","))
        self._failed_at = dict.fromkeys(self._urls, -math.inf)
        self._key = key
        self._tls = tls_context(ca_file)
        self._version = ""
        self._version_expires = 0.0
        self._asking: asyncio.Task[str] | None = None

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on the event loop. It takes no proxy from the environment, so comments pass through none."""
        # Idle connections go before uvicorn's 5 s, so that we never reuse one that it is closing.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=3, use_dns_cache=False, ssl=self._tls)
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def version(self) -> str:
        """Asked again every few seconds, so that a replaced model stops hitting its forerunner's results."""
        overdue = time.monotonic() - self._version_expires
        if overdue >= 0 and not self._asking:
            self._asking = asyncio.create_task(self._ask_version())
            self._asking.add_done_callback(lambda task: task.cancelled() or task.exception())
        # Under steady traffic the last answer stands while the next is awaited, so that no request queues for it.
        stands = self._version and (overdue < _VERSION_SECONDS or self._version_outlives_it)
        return self._version if stands or not self._asking else await asyncio.shield(self._asking)

    async def _ask_version(self) -> str:
        try:
            self._version = (await self._call("/info", None, ServiceInfo, _CONNECT_SECONDS)).version
        finally:
            self._asking = None
        self._version_expires = time.monotonic() + _VERSION_SECONDS
        return self._version

    async def aclose(self) -> None:
        await self._session.close()

    async def _call(self, path: str, content: bytes | None, shape: type[T], seconds: float | None) -> T:
        """Every call can be repeated, so a replica that dies costs no request its answer."""
        for url in self._attempts():
            started = time.monotonic()
            try:
                answer = await self._send(url + path, content, seconds)
                return cast(T, _adapter(cast(Any, shape)).validate_python(json.loads(answer)))
            except asyncio.CancelledError:
                if time.monotonic() - started > _CONNECT_SECONDS:
                    self._failed_at[url] = time.monotonic()
                raise
            except (aiohttp.ClientError, TimeoutError, ValueError) as error:
                self._failed_at[url] = time.monotonic()
                cause = (
                    f"status {error.status}" if isinstance(error, aiohttp.ClientResponseError) else type(error).__name__
                )
                if len(self._urls) == 1 and (
                    isinstance(error, TimeoutError) or not isinstance(error, _CONNECTION_LOST)
                ):
                    break
        raise self._unavailable(f"The {self._name} service gave no answer ({cause}).")

    async def _send(self, url: str, content: bytes | None, seconds: float | None) -> bytes:
        headers = {"Content-Type": "application/json", "X-Request-ID": request_id.get()} | renewal_headers()
        if self._key and "@" not in urlsplit(url).netloc:  # A password in the URL takes the key's place.
            headers["Authorization"] = f"Bearer {self._key}"
        async with self._session.request(
            "GET" if content is None else "POST",
            url,
            data=content,
            headers=headers,
            timeout=aiohttp.ClientTimeout(total=seconds, connect=_CONNECT_SECONDS),
            allow_redirects=False,
            raise_for_status=True,
        ) as reply:
            return await reply.read()

    def _attempts(self) -> list[str]:
        """The replicas in turn, those that failed lately last. One address may have several behind it."""
        self._urls.rotate()
        lately = time.monotonic() - _SHUNNED_SECONDS
        urls = sorted(self._urls, key=lambda url: max(self._failed_at[url], lately))
        return urls if len(urls) > 1 else urls * _TRIES_OF_ONE_ADDRESS


class RemoteDetector(_Remote):
    _name = "detector"
    _unavailable = DetectorUnavailableError
    _version_outlives_it = False

    async def detect(
        self, texts: Sequence[str], language: Language | None = None, policy: Policy = DEFAULT_POLICY
    ) -> list[Detection]:
        request = DetectRequest(texts=list(texts), language=language, policy=policy)
        return await self._post("/detect", request, list[Detection])

    async def rate(self, texts: Sequence[str]) -> list[Rating]:
        return await self._post("/rate", texts, list[Rating])

    async def appraise(self, passages: Sequence[Passage]) -> list[Appraisal]:
        return await self._post("/appraise", passages, list[Appraisal])

    async def critique(self, groups: Sequence[Candidates], policy: Policy = DEFAULT_POLICY) -> list[list[Critique]]:
        return await self._post("/critic", CriticRequest(groups=list(groups), policy=policy), list[list[Critique]])

    async def edit(self, passages: Sequence[Passage], policy: Policy = DEFAULT_POLICY) -> list[list[Critique]]:
        return await self._post("/edit", EditRequest(passages=list(passages), policy=policy), list[list[Critique]])

    async def _post(self, path: str, body: object, shape: type[T]) -> T:
        content = to_json(body)
        return await self._call(path, content, shape, _BASE_SECONDS + len(content) / _BYTES_A_SECOND)


class RemoteGenerator(_Remote):
    _name = "generator"
    _unavailable = GeneratorUnavailableError
    _version_outlives_it = True

    async def generate(self, request: GenerateRequest) -> list[Generation]:
        # The rewriter holds the deadline.
        return await self._call("/generate", to_json(request), list[Generation], None)
