"""The detector's private HTTP API."""

from fastapi import FastAPI

from detector_service.service import DetectorService
from shared.inner import Candidates, DetectRequest, Passage, ServiceInfo
from shared.replies import JsonReply
from shared.service import INNER_BODY_BYTES, service_app
from shared.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    detector = DetectorService(settings)
    app = service_app(
        "AEGIS detector",
        settings.service_keys,
        INNER_BODY_BYTES,
        check_ready=lambda: detector.detect(["ready"]),
        close=detector.aclose,
    )

    @app.get("/info")
    async def info() -> ServiceInfo:
        return ServiceInfo(version=await detector.version())

    @app.post("/detect")
    async def detect(request: DetectRequest) -> JsonReply:
        return JsonReply(await detector.detect(request.texts, request.language))

    @app.post("/critic")
    async def critic(groups: list[Candidates]) -> JsonReply:
        return JsonReply(await detector.critique(groups))

    @app.post("/edit")
    async def edit(passages: list[Passage]) -> JsonReply:
        return JsonReply(await detector.edit(passages))

    return app
