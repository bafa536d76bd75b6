"""Joining the services: in this process, or over HTTP where a URL is set.

Each kind of process imports only what it uses, because the libraries take time and memory.
"""

from typing import TYPE_CHECKING

from aegis_gateway.pipeline import Pipeline
from aegis_gateway.services import Detector, Generator
from aegis_shared.languages import LANGUAGES
from aegis_shared.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from aegis_gateway.admission.moderator import Moderator


def build_pipeline(settings: Settings) -> Pipeline:
    generator = build_generator(settings)  # First, because its faults show before the model has loaded.
    return Pipeline(settings, build_detector(settings), generator)


def build_moderator(settings: Settings) -> "Moderator":
    from aegis_gateway.admission.moderator import Moderator

    return Moderator(settings, build_pipeline(settings))


def gateway_app(settings: Settings) -> "FastAPI":
    from aegis_gateway.app import create_app

    return create_app(build_moderator(settings), _read_upload, settings.api_keys, settings.browser_origins)


def _read_upload(content: bytes, name: str, column: str, encoding: str) -> object:
    from aegis.tables.upload import rows_of_upload

    return rows_of_upload(content, name, column, encoding)


def build_detector(settings: Settings) -> Detector:
    if settings.detector_url:
        from aegis_gateway.remote import RemoteDetector

        return RemoteDetector(settings.detector_url, settings.service_key, settings.ca_file)
    from aegis_detector.service import DetectorService

    return DetectorService(settings)


def build_generator(settings: Settings) -> Generator | None:
    if settings.generator_url:
        from aegis_gateway.remote import RemoteGenerator

        return RemoteGenerator(settings.generator_url, settings.service_key, settings.ca_file)
    if any(settings.llm_for(language)[0] for language in LANGUAGES):
        from aegis_generator.service import GeneratorService

        return GeneratorService(settings)
    return None
