"""The FastAPI app that each service starts from."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from aegis_shared.keys import Keys
from aegis_shared.metrics import REGISTRY
from aegis_shared.middleware import Admissions, Guard
from aegis_shared.replies import http_reply, validation_reply

VERSION = version("aegis-moderation")
INNER_BODY_BYTES = 64_000_000

Step = Callable[[], Awaitable[object]]


def service_app(
    title: str,
    keys: Keys,
    max_body_bytes: int,
    *,
    check_ready: Step,
    close: Step,
    start: Step | None = None,
    open_paths: Collection[str] = (),
    admissions: Admissions | None = None,
) -> FastAPI:
    """The open paths need no key, or check it themselves."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if start:
            await start()
        yield
        await close()

    app = FastAPI(
        title=title,
        version=VERSION,
        lifespan=lifespan,
        # Both pages would load their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: validation_reply, HTTPException: http_reply},
    )
    app.add_middleware(
        Guard,
        keys=keys,
        open_paths={"/healthz", "/readyz", "/openapi.json", *open_paths},
        max_body_bytes=max_body_bytes,
        admissions=admissions or {},
    )

    @app.get("/healthz", tags=["operations"])
    async def health() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    @app.get("/readyz", tags=["operations"])
    async def readiness() -> dict[str, str]:
        """The service can do its work. Otherwise 503."""
        await check_ready()
        return {"status": "ready"}

    @app.get("/metrics", tags=["operations"], response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(REGISTRY), media_type=CONTENT_TYPE_LATEST)

    return app
