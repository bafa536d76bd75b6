"""Routing each request to its language's model."""

import hashlib

import httpx

from aegis_generator.chat import SAMPLING, ChatModel
from aegis_shared.connections import tls_context
from aegis_shared.errors import GeneratorUnavailableError, SetupError
from aegis_shared.languages import LANGUAGES
from aegis_shared.service_messages import GenerateRequest, Generation
from aegis_shared.settings import Settings
from aegis_shared.tasks import map_concurrently
from aegis_shared.taxonomy import Language


class GeneratorService:
    def __init__(self, settings: Settings) -> None:
        key = {"Authorization": f"Bearer {settings.llm_api_key}"} if settings.llm_api_key else {}
        self._client = httpx.AsyncClient(
            headers={"Content-Type": "application/json"} | key,
            # The gateway holds the deadline, and cancels when it passes.
            timeout=httpx.Timeout(None, connect=2),
            limits=httpx.Limits(max_connections=256),
            # Comments are not to pass through whatever proxy the environment names.
            trust_env=False,
            verify=tls_context(settings.ca_file),
        )
        self._models: dict[Language, ChatModel] = {}
        distinct: dict[tuple[str, str], ChatModel] = {}
        for language in LANGUAGES:
            url, name = settings.llm_for(language)
            if not url:
                raise SetupError(
                    "No LLM serves en, whose LLM also serves the rest. Set AEGIS_LLM_URL or AEGIS_LLM_URL_EN."
                )
            # Languages that share a model share what is learned of it.
            self._models[language] = distinct.setdefault((url, name), ChatModel(self._client, url, name))
        parts = [settings.llm_for(language) for language in LANGUAGES], SAMPLING
        self._version = hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    async def version(self) -> str:
        return self._version

    async def generate(self, request: GenerateRequest) -> list[Generation]:
        """The candidates that came. It fails only if none did, even after a short pause that the server asked for."""
        model = self._models[request.language]
        try:
            return await _candidates(model, request)
        except GeneratorUnavailableError:
            if not model.resumes_soon:
                raise
        return await _candidates(model, request)

    async def check(self) -> None:
        await map_concurrently(ChatModel.check, list(set(self._models.values())), len(self._models))

    async def aclose(self) -> None:
        await self._client.aclose()


async def _candidates(model: ChatModel, request: GenerateRequest) -> list[Generation]:
    failures: list[GeneratorUnavailableError] = []

    async def candidate(index: int) -> Generation | None:
        try:
            return await model.complete(request, index)
        except GeneratorUnavailableError as error:
            failures.append(error)
            return None

    if came := list(filter(None, await map_concurrently(candidate, range(request.count), request.count))):
        return came
    raise failures[0]
