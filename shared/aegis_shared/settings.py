"""Every setting. Each is an `AEGIS_` environment variable and a command-line flag."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError, create_model
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from aegis_shared.errors import SetupError
from aegis_shared.languages import DEFAULT_LANGUAGE, LANGUAGES
from aegis_shared.taxonomy import Language


def _comma_separated(value: str | list[str]) -> list[str]:
    keys = [key.strip() for key in value.split(",") if key.strip()] if isinstance(value, str) else value
    if value and not keys:
        raise ValueError("holds nothing")
    return keys


_PORT = r"(?:[1-5]?\d{1,4}|6[0-4]\d{3}|65[0-4]\d\d|655[0-2]\d|6553[0-5])"
_HTTP = rf"https?://(?:[^/\s,@]+@)?(?:[\w.\-]+|\[[0-9a-fA-F:]+\])(?::{_PORT})?(?:/[^\s,]*)?"
_SERVICES = rf"^{_HTTP}(?:, *{_HTTP})*$"
_CHAT_API = rf"^{_HTTP}$"
_ORIGIN = r"^(?:\*|[a-z][a-z+-]*://[^/\sA-Z]+)$"
# What an HTTP header can carry.
_KEY = r"^[!-~]+$"


def _by_language(value: str | dict[Language, str]) -> dict[Language, str]:
    if isinstance(value, str):
        value = {code.strip(): own for code, _, own in (item.partition("=") for item in _comma_separated(value))}
    if not isinstance(value, dict) or not all(code in LANGUAGES and own for code, own in value.items()):
        raise ValueError(f"each entry needs a value, and one of the languages {', '.join(LANGUAGES)}")
    return value


if TYPE_CHECKING:
    _OneLanguageSettings = BaseSettings
else:
    # Each entry of `llm_urls` and `llm_models` is also a setting of its own, such as `llm_url_ko`.
    _OneLanguageSettings = create_model(
        "OneLanguageSettings",
        __base__=BaseSettings,
        **{
            f"llm_{name}_{code}": (str | None, Field(None, pattern=pattern, description=f"{code} in llm_{name}s"))
            for name, pattern in (("url", _CHAT_API), ("model", None))
            for code in LANGUAGES
        },
    )


class Settings(_OneLanguageSettings):
    model_config = SettingsConfigDict(env_prefix="AEGIS_", env_ignore_empty=True, protected_namespaces=())

    model: Path | None = Field(None, description="a checkpoint folder, or a folder of one for each language")
    rewriter_model: Path | None = Field(None, description="a folder from the rewriter recipe, to write and judge with")
    profile: Literal["default", "paper"] = Field("default", description="default, or paper for the paper's values")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="auto, cpu or cuda")
    cpu_runtime: Literal["onnx", "torch"] = Field("onnx", description="onnx, in int8, or torch, in float32")
    threads: int | None = Field(None, ge=1, description="detector threads; by default, the CPUs that we may use")
    processes: int | None = Field(None, ge=1, description="detecting processes; serve and scan have one a CPU")
    critic_model: str | None = Field(None, description="a Hub encoder or folder to measure fidelity with")
    critic_layer: int | None = Field(None, ge=0, description="that encoder's layer; by default, three quarters up")

    llm_url: str | None = Field(
        None, pattern=_CHAT_API, description="a chat API's base URL, such as http://HOST:8000/v1"
    )
    llm_model: str = Field("Qwen/Qwen3-8B", description="the model's name on that server")
    llm_urls: Annotated[
        dict[Language, Annotated[str, Field(pattern=_CHAT_API)]], NoDecode, BeforeValidator(_by_language)
    ] = Field({}, description="other chat APIs for some languages, such as ko=URL,zh=URL")
    llm_models: Annotated[dict[Language, str], NoDecode, BeforeValidator(_by_language)] = Field(
        {}, description="other models for some languages, such as en=NAME"
    )
    llm_api_key: str | None = Field(None, pattern=_KEY, repr=False, description="the chat API's bearer token")
    llm_candidates: int | None = Field(None, ge=1, le=8, description="the LLM's drafts a round; by default, 3")
    llm_timeout: float = Field(15, gt=0, description="seconds for all LLM rounds of a request without timeout_ms")
    llm_concurrency: int = Field(64, ge=1, description="passages at the LLM at once; the editor takes the rest")

    redis_url: str | None = Field(
        None, pattern=r"^(rediss?|unix)://", repr=False, description="the redis:// URL of a shared cache"
    )
    redis_timeout: float = Field(0.12, gt=0, description="seconds that a request waits for each call to Redis")
    cache_ttl: int = Field(3600, ge=0, description="seconds that a result is cached; 0 turns the cache off")

    api_keys: Annotated[list[Annotated[str, Field(pattern=_KEY)]], NoDecode, BeforeValidator(_comma_separated)] = Field(
        [], repr=False, description="callers' bearer tokens, in ASCII, comma-separated"
    )
    browser_origins: Annotated[
        list[Annotated[str, Field(pattern=_ORIGIN)]], NoDecode, BeforeValidator(_comma_separated)
    ] = Field([], description="origins, such as https://example.com, whose pages may call the API, comma-separated")
    rate_limit: int = Field(3_000_000, ge=0, description="characters a minute for each key; 0 turns the limit off")
    queue_characters: int = Field(60_000, ge=1, description="characters that may wait before requests are shed")
    policies: Path | None = Field(None, description="a TOML file of policies")
    log_level: Literal["info", "warning", "error"] = Field("info", description="info, warning or error")
    service_key: str | None = Field(
        None, pattern=_KEY, repr=False, description="the gateway's token for the other two services"
    )
    ca_file: Path | None = Field(None, description="PEM certificates of a private authority to trust as well")
    allow_anonymous: bool = Field(False, description="true to listen beyond loopback without a key")
    detector_url: str | None = Field(None, pattern=_SERVICES, description="detectors' http:// URLs, comma-separated")
    generator_url: str | None = Field(None, pattern=_SERVICES, description="generators' http:// URLs, comma-separated")

    @classmethod
    def load(cls, **flags: Any) -> "Settings":
        if unknown := flags.keys() - cls.model_fields.keys():
            raise SetupError(f"There is no setting named {min(unknown)}.")
        try:
            return cls(**flags)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            wanted = cls.model_fields[name].description
            cause = "not in that form" if fault["type"] == "string_pattern_mismatch" else fault["msg"]
            # Not chained, because the cause quotes the value, which may be a secret.
            raise SetupError(f"AEGIS_{name.upper()} ({wanted}): {cause}") from None

    @property
    def service_keys(self) -> list[str]:
        return [self.service_key] if self.service_key else []

    def llm_for(self, language: Language) -> tuple[str | None, str]:
        """The URL and the model. A language with no URL, of its own or in general, goes where English goes."""
        url = getattr(self, f"llm_url_{language}") or self.llm_urls.get(language, self.llm_url)
        model = getattr(self, f"llm_model_{language}") or self.llm_models.get(language)
        if url or language == DEFAULT_LANGUAGE:
            return url, model or self.llm_model
        url, usual = self.llm_for(DEFAULT_LANGUAGE)
        return url, model or usual
