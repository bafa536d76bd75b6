"""What the public routes do, without HTTP."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from gateway.admission import Backlog, RateLimit, length_error
from gateway.flights import Flights
from gateway.llm import Llm
from gateway.offsets import in_utf16
from gateway.policies import Policies
from gateway.ports import Detector, Generator
from gateway.results import cached
from gateway.rewriting import prompts
from gateway.rewriting.comment import CommentRewriter
from gateway.rewriting.plan import Plan
from gateway.store import open_store
from gateway.wire import DetectOptions, DetoxifyOptions, Rewrite
from shared.detection import Detection
from shared.errors import GeneratorUnavailableError, NoLlmError
from shared.inner import Rating
from shared.metrics import BATCH_TEXTS, DETECTIONS, REWRITES, timed_stage
from shared.replies import Failure
from shared.settings import Settings
from shared.tasks import map_concurrently

T = TypeVar("T")

_COMMENTS_AT_ONCE = 16
_GENERATOR_VERSION_SECONDS = 0.25
_PASSES_TO_REWRITE = 2


class Moderator:
    """`caller` keeps one API key's results, usage and policies apart from another's."""

    def __init__(self, settings: Settings, detector: Detector, generator: Generator | None) -> None:
        self.policies = Policies.load(settings)
        self._settings = settings
        self._detector = detector
        self._llm = Llm(generator, settings.llm_concurrency, settings.llm_timeout) if generator else None
        self._store = open_store(settings)
        self._rate_limit = RateLimit(self._store, settings.rate_limit)
        self._backlog = Backlog(settings.queue_characters)
        self._flights: Flights[Rewrite] = Flights()

    async def detect(self, texts: Sequence[str], options: DetectOptions, caller: str = "") -> list[Detection]:
        policy = self.policies.chosen(options.policy, caller)
        await self._accept(texts, caller)

        async def compute(texts: Sequence[str]) -> list[Detection]:
            with self._backlog.holding(texts), timed_stage("detect"):
                return await self._detector.detect(texts, options.hint, policy)

        if self._settings.cache_ttl and texts:
            version, context = await self._detector.version(), (caller, options.hint, policy.digest)
            detections = await cached(self._store, Detection, version, context, texts, compute)
        else:
            detections = await compute(texts)
        for detection in detections:
            _count(detection)
        return list(map(in_utf16, detections, texts)) if options.offsets == "utf16" else detections

    async def rate(self, text: str, caller: str) -> Rating:
        """Scores under no policy, and never cached."""
        await self._accept([text], caller)
        with self._backlog.holding([text]), timed_stage("detect"):
            [rating] = await self._detector.rate([text])
        _count(rating.detection)
        return rating

    async def detoxify(self, texts: Sequence[str], options: DetoxifyOptions, caller: str = "") -> list[Rewrite]:
        policy = self.policies.chosen(options.policy, caller)
        plan = Plan.of(options, policy, self._settings, has_llm=self._llm is not None)
        if plan.uses_llm and not self._llm:
            raise NoLlmError(f"The strategy {plan.strategy} needs an LLM. Set AEGIS_LLM_URL, or use the strategy edit.")
        await self._accept(texts, caller)

        async def rewrite(text: str) -> Rewrite:
            rewriter = CommentRewriter(self._detector, self._llm, plan)
            return await self._flights.join(
                (caller, plan.choices, options.timeout_ms, text), lambda: rewriter.run(text)
            )

        async def compute(texts: Sequence[str]) -> list[Rewrite]:
            with self._backlog.holding(texts, _PASSES_TO_REWRITE):
                return await map_concurrently(rewrite, texts, _COMMENTS_AT_ONCE)

        if self._settings.cache_ttl and texts and (llm_version := await self._llm_version(plan)):
            version, context = await self._detector.version(), (caller, plan.choices, llm_version)
            rewrites = await cached(self._store, Rewrite, version, context, texts, compute)
        else:
            rewrites = await compute(texts)
        for result in rewrites:
            _count(result.detection)
            REWRITES.labels(result.status, result.rewriter or "none", result.rounds, str(result.degraded).lower()).inc()
        if options.offsets == "utf16":
            pairs = zip(rewrites, texts, strict=True)
            return [r.model_copy(update={"detection": in_utf16(r.detection, text)}) for r, text in pairs]
        return rewrites

    async def check_ready(self) -> None:
        """A real inference. We can answer without Redis or the LLM, so they do not count."""
        await self._detector.detect(["ready"])

    async def aclose(self) -> None:
        for part in (self._detector, self._llm, self._store):
            if part:
                await part.aclose()

    async def _accept(self, texts: Sequence[str], caller: str) -> None:
        for error in filter(None, map(length_error, texts)):
            raise error
        await self._rate_limit.charge(caller, texts)
        BATCH_TEXTS.observe(len(texts))

    async def _llm_version(self, plan: Plan) -> str | None:
        """None while the generator will not say which it is."""
        if not (plan.uses_llm and self._llm):
            return "unused"
        try:
            async with asyncio.timeout(_GENERATOR_VERSION_SECONDS):
                return prompts.VERSION + await self._llm.version()
        except (GeneratorUnavailableError, TimeoutError):
            return None


def _count(detection: Detection) -> None:
    DETECTIONS.labels(detection.label or "unjudged", detection.action).inc()


async def each_or_failure(texts: Sequence[str], judge: Callable[[list[str]], Awaitable[list[T]]]) -> list[T | Failure]:
    """In a batch, a text that is too long fails alone."""
    errors = [length_error(text) for text in texts]
    results = iter(await judge([text for text, error in zip(texts, errors, strict=True) if not error]))
    return [Failure.of(error) if error else next(results) for error in errors]
