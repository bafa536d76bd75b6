"""The public HTTP API."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware

from aegis_gateway.admission.moderator import Moderator
from aegis_gateway.page import routes as page
from aegis_gateway.perspective import routes as perspective
from aegis_gateway.text_length import each_or_failure
from aegis_gateway.wire import (
    MAX_BODY_BYTES,
    DetectBatchBody,
    DetectBody,
    Detections,
    DetoxifyBatchBody,
    DetoxifyBody,
    Rewrite,
    Rewrites,
)
from aegis_shared.detection import Detection
from aegis_shared.disconnects import while_connected
from aegis_shared.failure import Failure
from aegis_shared.keys import Keys
from aegis_shared.replies import JsonReply
from aegis_shared.service import service_app

_JUDGING_PATHS = ("/detect", "/detoxify", "/detect/batch", "/detoxify/batch")
_FAILURES: dict[int | str, dict[str, Any]] = {
    401: {"model": Failure, "description": "The key is missing or wrong."},
    413: {"model": Failure, "description": "The body is over 4 MB."},
    422: {"model": Failure, "description": "The request is not valid."},
    429: {"model": Failure, "description": "The key is over its rate limit. See `Retry-After`."},
    503: {"model": Failure, "description": "The service is full, or the detector is down. See `Retry-After`."},
}


def create_app(
    moderator: Moderator, read_upload: page.ReadUpload, api_keys: Sequence[str], browser_origins: Sequence[str] = ()
) -> FastAPI:
    keys, open_paths = Keys(api_keys), (*page.PATHS, *perspective.PATHS)
    app = service_app(
        "AEGIS",
        keys,
        MAX_BODY_BYTES,
        check_ready=moderator.check_ready,
        start=moderator.start,
        close=moderator.aclose,
        open_paths=open_paths,
        admissions=dict.fromkeys(_JUDGING_PATHS, moderator.require_room),
    )
    if browser_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=browser_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )

    @app.post("/detect", response_model=Detection, responses=_FAILURES)
    async def detect(body: DetectBody, request: Request) -> JsonReply:
        """Judge a comment, and point to its harmful words."""
        [detection] = await moderator.detect([body.text], body, request.auth)
        return JsonReply(detection)

    @app.post("/detoxify", response_model=Rewrite, responses=_FAILURES)
    async def detoxify(body: DetoxifyBody, request: Request) -> JsonReply:
        """Return a comment with the abuse gone and the point kept."""
        [rewrite] = await while_connected(request, moderator.detoxify([body.text], body, request.auth))
        return JsonReply(rewrite)

    @app.post("/detect/batch", response_model=Detections, responses=_FAILURES)
    async def detect_batch(body: DetectBatchBody, request: Request) -> JsonReply:
        """Results are in order. An item that fails is an error object."""
        work = each_or_failure(body.texts, lambda texts: moderator.detect(texts, body, request.auth))
        return JsonReply({"results": await while_connected(request, work)})

    @app.post("/detoxify/batch", response_model=Rewrites, responses=_FAILURES)
    async def detoxify_batch(body: DetoxifyBatchBody, request: Request) -> JsonReply:
        """Results are in order. An item that fails is an error object."""
        work = each_or_failure(body.texts, lambda texts: moderator.detoxify(texts, body, request.auth))
        return JsonReply({"results": await while_connected(request, work)})

    @app.get("/policies", responses={401: _FAILURES[401]})
    async def policies(request: Request) -> list[str]:
        """The policies that are open to your key. The first applies when a request names none."""
        return moderator.policies.names(request.auth)

    app.include_router(perspective.perspective_routes(moderator, keys))
    app.include_router(page.page_routes(read_upload))
    return app
