"""The detector's private HTTP API."""

from fastapi import FastAPI, Request

from aegis_detector.service import DetectorService
from aegis_shared.disconnects import while_connected
from aegis_shared.keys import Keys
from aegis_shared.replies import JsonReply
from aegis_shared.service import INNER_BODY_BYTES, service_app
from aegis_shared.service_messages import CriticRequest, DetectRequest, EditRequest, Passage, ServiceInfo
from aegis_shared.settings import Settings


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
    async def detect(body: DetectRequest, request: Request) -> JsonReply:
        return JsonReply(await while_connected(request, detector.detect(body.texts, body.language, body.policy)))

    @app.post("/rate")
    async def rate(texts: list[str], request: Request) -> JsonReply:
        return JsonReply(await while_connected(request, detector.rate(texts)))

    @app.post("/appraise")
    async def appraise(passages: list[Passage], request: Request) -> JsonReply:
        return JsonReply(await while_connected(request, detector.appraise(passages)))

    @app.post("/critic")
    async def critic(body: CriticRequest, request: Request) -> JsonReply:
        return JsonReply(await while_connected(request, detector.critique(body.groups, body.policy)))

    @app.post("/edit")
    async def edit(body: EditRequest, request: Request) -> JsonReply:
        return JsonReply(await while_connected(request, detector.edit(body.passages, body.policy)))

    return app
