"""The generator's private HTTP API."""

import logging

from fastapi import FastAPI, Request

from generator_service.service import GeneratorService
from shared.disconnects import while_connected
from shared.errors import GeneratorUnavailableError
from shared.inner import GenerateRequest, ServiceInfo
from shared.keys import Keys
from shared.replies import JsonReply
from shared.service import INNER_BODY_BYTES, service_app
from shared.settings import Settings

logger = logging.getLogger(__name__)


def create_app(settings: Settings) -> FastAPI:
    generator = GeneratorService(settings)
    app = service_app(
        "AEGIS generator",
        Keys(settings.service_keys),
        INNER_BODY_BYTES,
        check_ready=generator.check,
        close=generator.aclose,
    )

    @app.get("/info")
    async def info() -> ServiceInfo:
        return ServiceInfo(version=await generator.version())

    @app.post("/generate")
    async def generate(body: GenerateRequest, request: Request) -> JsonReply:
        try:
            return JsonReply(await while_connected(request, generator.generate(body)))
        except GeneratorUnavailableError as error:
            logger.warning("%s", error)  # The gateway learns only the status.
            raise

    return app
