"""The detector's private HTTP API."""

from fastapi import FastAPI

from detector_service.service import DetectorService
from shared.inner import CriticRequest, DetectRequest, EditRequest, ServiceInfo
from shared.keys import Keys
from shared.replies import JsonReply
from shared.service import INNER_BODY_BYTES, service_app
from shared.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    detector = DetectorService(settings)
    app = service_app(
        "AEGIS detector",
        Keys(settings.service_keys),
        INNER_BODY_BYTES,
        check_ready=lambda: detector.detect(["ready"]),
        close=detector.aclose,
    )

    @app.get("/info")
    async def info() -> ServiceInfo:
        return ServiceInfo(version=await detector.version())

    @app.post("/detect")
    async def detect(request: DetectRequest) -> JsonReply:
        return JsonReply(await detector.detect(request.texts, request.language, request.policy))

    @app.post("/rate")
    async def rate(texts: list[str]) -> JsonReply:
        return JsonReply(await detector.rate(texts))

    @app.post("/critic")
    async def critic(request: CriticRequest) -> JsonReply:
        return JsonReply(await detector.critique(request.groups, request.policy))

    @app.post("/edit")
    async def edit(request: EditRequest) -> JsonReply:
        return JsonReply(await detector.edit(request.passages, request.policy))

    return app
