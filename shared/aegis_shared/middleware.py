"""What happens around every request: its id, key, size limit, log line, metrics and any unforeseen error."""

import logging
import re
import secrets
import time
from collections.abc import Callable, Collection, Mapping

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aegis_shared.errors import AegisError, BodyTooLargeError
from aegis_shared.keys import Keys, bearer_token
from aegis_shared.logs import request_id
from aegis_shared.metrics import REQUEST_SECONDS, REQUESTS
from aegis_shared.replies import error_reply

logger = logging.getLogger(__name__)

Admissions = Mapping[str, Callable[[], None]]
"""By path, what may refuse a request before its body is read. Under overload, reading would starve the rest."""

_UNLOGGED = {"/healthz", "/readyz", "/metrics", "/info"}
_USABLE_ID = re.compile(r"[\w.\-]{1,64}", re.ASCII)


def _record(route: str, status: int, seconds: float) -> None:
    """By the route's name, because the address as sent may hold a key or text."""
    REQUESTS.labels(route, status).inc()
    REQUEST_SECONDS.labels(route).observe(seconds)
    if route not in _UNLOGGED:
        logger.info("Answered", extra={"fields": {"route": route, "status": status, "ms": round(1000 * seconds, 1)}})


class Guard:
    """Plain ASGI, because Starlette's middleware base class costs more time than a cache hit takes."""

    def __init__(
        self, app: ASGIApp, keys: Keys, open_paths: Collection[str], max_body_bytes: int, admissions: Admissions
    ) -> None:
        self._admissions = admissions
        self._app = app
        self._keys = keys
        self._open_paths = open_paths
        self._max_body_bytes = max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, headers = time.perf_counter(), Headers(scope=scope)
        admit = self._admissions.get(scope["path"])
        given_id = headers.get("x-request-id", "")
        request_id.set(given_id if _USABLE_ID.fullmatch(given_id) else secrets.token_hex(16))

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.get().encode())]
                route = str(getattr(scope.get("route"), "path", scope["path"] if admit else "other"))
                _record(route, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            scope["auth"] = "" if scope["path"] in self._open_paths else self._keys.caller(bearer_token(headers))
            if admit:
                admit()
            await self._app(scope, self._limited(receive), send_with_id)
        except AegisError as error:
            await error_reply(error)(scope, receive, send_with_id)
        except Exception:
            logger.exception("A request failed")
            await error_reply(AegisError("Internal error. The log has this request's id."))(
                scope, receive, send_with_id
            )

    def _limited(self, receive: Receive) -> Receive:
        size = 0

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self._max_body_bytes:
                # FastAPI turns any other exception raised while it reads a body into a 400.
                raise HTTPException(BodyTooLargeError.status, f"The body is over {self._max_body_bytes:,} bytes.")
            return message

        return counting
