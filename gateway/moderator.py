"""What the public routes do, without HTTP."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from gateway.cache import Cache
from gateway.flights import Flights
from gateway.offsets import in_utf16
from gateway.ports import Detector, Generator
from gateway.results import cached
from gateway.rewriting import prompts
from gateway.rewriting.comment import CommentRewriter
from gateway.rewriting.plan import Plan
from gateway.wire import MAX_TEXT_CHARACTERS, DetectOptions, DetoxifyOptions, Rewrite
from shared.detection import Detection
from shared.errors import GeneratorUnavailableError, NoLlmError, TextTooLongError, UnknownPolicyError
from shared.metrics import DETECTIONS, REWRITES, STAGE_SECONDS
from shared.replies import Failure
from shared.service import VERSION
from shared.settings import Settings
from shared.tasks import map_concurrently

T = TypeVar("T")

_COMMENTS_AT_ONCE = 16
_GENERATOR_VERSION_SECONDS = 0.25


class Moderator:
    """`caller` keeps one API key's results apart from another's."""

    def __init__(
        self, settings: Settings, detector: Detector, generator: Generator | None, cache: Cache | None
    ) -> None:
        self._settings = settings
        self._detector = detector
        self._generator = generator
        self._cache = cache
        self._flights: Flights[Rewrite] = Flights()

    async def detect(self, texts: Sequence[str], options: DetectOptions, caller: str = "") -> list[Detection]:
        _check(texts, options)

        async def compute(texts: Sequence[str]) -> list[Detection]:
            with STAGE_SECONDS.labels("detect").time():
                return await self._detector.detect(texts, options.hint)

        if self._cache and texts:
            context = VERSION, await self._detector.version(), caller, options.hint
            detections = await cached(self._cache, Detection, context, texts, compute)
        else:
            detections = await compute(texts)
        for detection in detections:
            DETECTIONS.labels(detection.label or "unjudged", detection.action).inc()
        return list(map(in_utf16, detections, texts)) if options.offsets == "utf16" else detections

    async def detoxify(self, texts: Sequence[str], options: DetoxifyOptions, caller: str = "") -> list[Rewrite]:
        _check(texts, options)
        plan = Plan.of(options, self._settings, has_llm=self._generator is not None)
        if plan.uses_llm and not self._generator:
            raise NoLlmError(f"The strategy {plan.strategy} needs an LLM. Set AEGIS_LLM_URL, or use the strategy edit.")

        async def rewrite(text: str) -> Rewrite:
            rewriter = CommentRewriter(self._detector, self._generator, plan)
            return await self._flights.join(
                (caller, plan.choices, options.timeout_ms, text), lambda: rewriter.run(text)
            )

        async def compute(texts: Sequence[str]) -> list[Rewrite]:
            return await map_concurrently(rewrite, texts, _COMMENTS_AT_ONCE)

        if self._cache and texts and (versions := await self._versions(plan)):
            rewrites = await cached(self._cache, Rewrite, (versions, caller, plan.choices), texts, compute)
        else:
            rewrites = await compute(texts)
        for result in rewrites:
            REWRITES.labels(result.status, result.rewriter or "none", result.rounds, str(result.degraded).lower()).inc()
        if options.offsets == "utf16":
            pairs = zip(rewrites, texts, strict=True)
            return [r.model_copy(update={"detection": in_utf16(r.detection, text)}) for r, text in pairs]
        return rewrites

    async def check_ready(self) -> None:
        """A real inference. We can answer without Redis or the LLM, so they do not count."""
        await self._detector.detect(["ready"])

    async def aclose(self) -> None:
        for part in (self._detector, self._generator, self._cache):
            if part:
                await part.aclose()

    async def _versions(self, plan: Plan) -> list[str] | None:
        """None while the generator will not say which it is."""
        versions = [VERSION, await self._detector.version()]
        if not (plan.uses_llm and self._generator):
            return versions
        try:
            async with asyncio.timeout(_GENERATOR_VERSION_SECONDS):
                return [*versions, prompts.VERSION, await self._generator.version()]
        except (GeneratorUnavailableError, TimeoutError):
            return None


async def each_or_failure(texts: Sequence[str], judge: Callable[[list[str]], Awaitable[list[T]]]) -> list[T | Failure]:
    """In a batch, a text that is too long fails alone."""
    errors = [_length_error(text) for text in texts]
    results = iter(await judge([text for text, error in zip(texts, errors, strict=True) if not error]))
    return [Failure.of(error) if error else next(results) for error in errors]


def _length_error(text: str) -> TextTooLongError | None:
    if len(text) <= MAX_TEXT_CHARACTERS:
        return None
    return TextTooLongError(f"The text has {len(text):,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}.")


def _check(texts: Sequence[str], options: DetectOptions) -> None:
    if options.policy not in (None, "default"):
        raise UnknownPolicyError("policy: there is no policy of that name. The one policy is `default`.")
    for error in filter(None, map(_length_error, texts)):
        raise error
