"""What the public routes do, without HTTP."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from aegis_gateway.admission.cache import Compute, Result, cached
from aegis_gateway.admission.limits import Backlog, RateLimit
from aegis_gateway.admission.shared_work import SharedWork
from aegis_gateway.admission.store import MemoryStore, Store
from aegis_gateway.pipeline import Pipeline
from aegis_gateway.policies import Policies
from aegis_gateway.policy_watch import PolicyWatch
from aegis_gateway.rewriting.plan import Plan
from aegis_gateway.text_length import length_error
from aegis_gateway.wire import DetectOptions, DetoxifyOptions, Rewrite
from aegis_shared.detection import Detection
from aegis_shared.errors import GeneratorUnavailableError
from aegis_shared.languages import LANGUAGES
from aegis_shared.metrics import BATCH_TEXTS, CONCERNS, DETECTIONS, REWRITES
from aegis_shared.service_messages import Rating
from aegis_shared.settings import Settings
from aegis_shared.tasks import map_concurrently

_COMMENTS_AT_ONCE = 16
_GENERATOR_VERSION_SECONDS = 0.25


class Moderator:
    """The pipeline behind its limits and its cache. `caller` keeps one API key's business apart from another's."""

    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self._policy_watch = PolicyWatch(settings)
        self._watching: asyncio.Task[None] | None = None
        self._settings = settings
        self._pipeline = pipeline
        self._store = _store(settings)
        self._rate_limit = RateLimit(self._store, settings.rate_limit)
        self._backlog = Backlog(settings.queue_characters)
        self._under_way: SharedWork[Rewrite] = SharedWork()
        # A batch's comments reach the detector one by one, where they would queue before single ones.
        self._batch_turns = {uses_llm: asyncio.Semaphore(2 * _COMMENTS_AT_ONCE) for uses_llm in (False, True)}

    @property
    def policies(self) -> Policies:
        return self._policy_watch.current

    async def detect(self, texts: Sequence[str], options: DetectOptions, caller: str = "") -> list[Detection]:
        policy_name = self.policies.chosen_name(options.policy, caller)
        policy = self.policies.chosen(options.policy, caller)

        async def compute(texts: Sequence[str]) -> list[Detection]:
            with self._backlog.holding(texts):
                return await self._pipeline.detect(texts, options, policy)

        async with self._accepted(texts, caller):
            context = caller, options.hint, options.offsets, policy.digest
            detections = await self._results(Detection, context, texts, compute)
        for detection in detections:
            _count(detection, policy_name)
        return detections

    async def rate(self, text: str, caller: str) -> Rating:
        """It is never cached."""
        async with self._accepted([text], caller):
            with self._backlog.holding([text]):
                rating = await self._pipeline.rate(text)
        _count(rating.detection, "none")
        return rating

    async def detoxify(self, texts: Sequence[str], options: DetoxifyOptions, caller: str = "") -> list[Rewrite]:
        policy_name = self.policies.chosen_name(options.policy, caller)
        plan = self._pipeline.plan(options, self.policies.chosen(options.policy, caller))

        async def compute(missing: Sequence[str]) -> list[Rewrite]:
            detoxify = partial(self._pipeline.detoxify, may_wait_for_llm=self._backlog.may_wait_for_llm)

            async def rewrite(text: str) -> Rewrite:
                async with self._batch_turns[plan.uses_llm] if len(missing) > 1 else nullcontext():
                    key = caller, plan.choices, options.timeout_ms, text
                    return await self._under_way.join(key, lambda: detoxify(text, plan))

            with self._backlog.holding(missing, rewrites=True):
                return await map_concurrently(rewrite, missing, _COMMENTS_AT_ONCE)

        async with self._accepted(texts, caller):
            llm_version = await self._llm_version(plan) if self._settings.cache_ttl else None
            rewrites = await self._results(Rewrite, llm_version and (caller, plan.choices, llm_version), texts, compute)
        for result in rewrites:
            _count(result.detection, policy_name)
            outcome = result.status, result.rewriter or "none", result.rounds, str(result.degraded).lower()
            REWRITES.labels(*outcome, policy_name, _language_label(result.detection)).inc()
        return rewrites

    def require_room(self) -> None:
        self._backlog.require_room()

    async def start(self) -> None:
        self._watching = asyncio.create_task(self._policy_watch.run())
        await self._store.connect()

    async def check_ready(self) -> None:
        """We can answer without Redis, so it does not count."""
        await self._pipeline.check_ready()

    async def aclose(self) -> None:
        if self._watching:
            self._watching.cancel()
        await self._pipeline.aclose()
        await self._store.aclose()

    def _accepted(self, texts: Sequence[str], caller: str) -> AbstractAsyncContextManager[None]:
        for error in filter(None, map(length_error, texts)):
            raise error
        BATCH_TEXTS.observe(len(texts))
        return self._rate_limit.charging(caller, texts)

    async def _results(
        self, shape: type[Result], context: object, texts: Sequence[str], compute: Compute[Result]
    ) -> list[Result]:
        """Without a context, nothing is cached."""
        if self._settings.cache_ttl and context and texts:
            return await cached(self._store, shape, await self._pipeline.detector_version(), context, texts, compute)
        return await compute(texts)

    async def _llm_version(self, plan: Plan) -> str | None:
        """None while the generator will not say which it is."""
        if not plan.uses_llm:
            return "unused"
        try:
            async with asyncio.timeout(_GENERATOR_VERSION_SECONDS):
                return await self._pipeline.llm_version()
        except (GeneratorUnavailableError, TimeoutError):
            return None


def _store(settings: Settings) -> Store:
    if not settings.redis_url:
        return MemoryStore(settings.cache_ttl)
    from aegis_gateway.admission.redis_store import RedisStore  # Its library takes 7 MiB.

    return RedisStore(settings)


def _count(detection: Detection, policy_name: str) -> None:
    DETECTIONS.labels(detection.label or "unjudged", detection.action, policy_name, _language_label(detection)).inc()
    for name in {concern.name for concern in detection.concerns}:
        CONCERNS.labels(name, policy_name, _language_label(detection)).inc()


def _language_label(detection: Detection) -> str:
    """Callers choose the language, so they must not be able to multiply the series."""
    return detection.language if detection.language in LANGUAGES else "other"
