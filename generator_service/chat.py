"""One model behind the chat API of vLLM, llama.cpp or Ollama."""

import json

import httpx
from pydantic import BaseModel, Field

from generator_service.cleanup import cleaned
from shared.errors import GeneratorUnavailableError
from shared.inner import GenerateRequest, Generation
from shared.metrics import LLM_CALLS, LLM_TOKENS

SAMPLING = {
    "temperature": 0.7,
    "top_p": 0.9,
    # Thinking is off: vLLM and llama.cpp read the first of these, Ollama the second.
    "chat_template_kwargs": {"enable_thinking": False},
    "reasoning_effort": "none",
}
_SEEDS = 2**31


class _Content(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Content
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(0, ge=0)
    completion_tokens: int = Field(0, ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatModel:
    def __init__(self, client: httpx.AsyncClient, url: str, name: str) -> None:
        self._client = client
        self._url = url.rstrip("/")
        self.name = name

    async def complete(self, request: GenerateRequest, index: int) -> Generation:
        """One candidate a call, because Ollama ignores `n`."""
        body = {
            "model": self.name,
            "messages": [message.model_dump() for message in request.messages],
            "max_tokens": request.max_tokens,
            "seed": (request.seed + index) % _SEEDS,
            **SAMPLING,
        }
        # The servers' tokenizers refuse half a surrogate pair.
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        try:
            reply = await self._client.post(f"{self._url}/chat/completions", content=content)
            completion = _Completion.model_validate(reply.raise_for_status().json())
        except (httpx.HTTPError, ValueError) as error:
            LLM_CALLS.labels("failed").inc()
            raise self._unavailable(error) from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text = cleaned(choice.message.content or "", request.original)
        finished = choice.finish_reason == "stop" and bool(text)
        LLM_CALLS.labels("finished" if finished else "unfinished").inc()
        LLM_TOKENS.labels("prompt").inc(usage.prompt_tokens)
        LLM_TOKENS.labels("completion").inc(usage.completion_tokens)
        return Generation(text=text, finished=finished)

    async def check(self) -> None:
        try:
            (await self._client.get(f"{self._url}/models", timeout=2)).raise_for_status()
        except httpx.HTTPError as error:
            raise self._unavailable(error) from None

    def _unavailable(self, error: Exception) -> GeneratorUnavailableError:
        """The server's own message may quote the prompt, so it is left out."""
        cause = type(error).__name__
        if isinstance(error, httpx.HTTPStatusError):
            hints = {401: "; check AEGIS_LLM_API_KEY", 404: "; check AEGIS_LLM_MODEL and AEGIS_LLM_URL"}
            cause = f"status {error.response.status_code}{hints.get(error.response.status_code, '')}"
        return GeneratorUnavailableError(f"The LLM {self.name} gave no answer ({cause}).")
