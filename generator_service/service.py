"""Routing each request to its language's model."""

import hashlib
from functools import partial

import httpx

from generator_service.chat import SAMPLING, ChatModel
from shared.errors import SetupError
from shared.inner import GenerateRequest, Generation
from shared.settings import Settings
from shared.tasks import map_concurrently
from shared.taxonomy import LANGUAGES, Language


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
        )
        self._models: dict[Language, ChatModel] = {}
        for language in LANGUAGES:
            url, name = settings.llm_for(language)
            if not url:
                raise SetupError(f"No LLM serves {language}. Set AEGIS_LLM_URL or AEGIS_LLM_URL_{language.upper()}.")
            self._models[language] = ChatModel(self._client, url, name)
        parts = [settings.llm_for(language) for language in LANGUAGES], SAMPLING
        self._version = hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    async def version(self) -> str:
        return self._version

    async def generate(self, request: GenerateRequest) -> list[Generation]:
        complete = partial(self._models[request.language].complete, request)
        return await map_concurrently(complete, range(request.count), request.count)

    async def check(self) -> None:
        await map_concurrently(ChatModel.check, list(self._models.values()), len(self._models))

    async def aclose(self) -> None:
        await self._client.aclose()
