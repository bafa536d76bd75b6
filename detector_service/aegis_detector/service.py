"""The detector, the critic and the editor on the loaded models."""

import hashlib
from collections.abc import Sequence

from aegis_detector.critic.critic import Critic
from aegis_detector.detector import Detector
from aegis_detector.editor import Editor
from aegis_detector.encoder import TextEncoder
from aegis_detector.loading import NEEDS_TORCH, chosen_device, load_detector, own_runtime, runs_in_torch
from aegis_detector.memory import release_freed_memory
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.runtime import Runtime
from aegis_detector.processes.pool import DetectorProcesses
from aegis_detector.rewriter.checkpoint import BUNDLED_REWRITER
from aegis_detector.rewriter.on_demand import RewriterOnDemand
from aegis_detector.workers import Workers, usable_cpus
from aegis_shared.detection import Detection
from aegis_shared.errors import SetupError
from aegis_shared.metrics import MODEL
from aegis_shared.policy import DEFAULT_POLICY, Policy
from aegis_shared.profiles import PROFILES
from aegis_shared.service_messages import Appraisal, Candidates, Critique, Passage, Rating
from aegis_shared.settings import Settings
from aegis_shared.taxonomy import Language

_ONNX_BATCH_CHARACTERS = 1000
_TORCH_BATCH_CHARACTERS = 8000
_REWRITER_BATCH_CHARACTERS = 200
_REWRITER_THREADS = 2


class DetectorService:
    def __init__(self, settings: Settings) -> None:
        device, processes = chosen_device(settings), settings.processes or 1
        cores = 1 if settings.threads == 1 else usable_cpus()
        runtimes: dict[str, Runtime] = {}

        def runtime_for(checkpoint: Checkpoint) -> Runtime:
            runtimes[checkpoint.version] = own_runtime(checkpoint, settings, device, cores)
            return runtimes[checkpoint.version]

        encoder, detector = load_detector(settings.model, settings.profile, runtime_for)
        rewriter = RewriterOnDemand(settings.rewriter_model or BUNDLED_REWRITER, min(_REWRITER_THREADS, cores))
        self._critic = _critic(encoder, detector, rewriter, settings, device)
        self._editor = Editor(encoder, rewriter, self._critic)
        in_torch = runs_in_torch(settings, device)
        release_freed_memory()
        self._processes = (
            DetectorProcesses(detector, settings, processes, runtimes if in_torch else {}) if processes > 1 else None
        )
        self._detector = self._processes or detector
        # One thread keeps torch busy, and more would only fight over the interpreter's lock.
        threads = processes if self._processes else settings.threads or (1 if in_torch else usable_cpus())
        self._workers = Workers(threads, _TORCH_BATCH_CHARACTERS if in_torch else _ONNX_BATCH_CHARACTERS)
        # Threads of its own, so that no detection waits while the rewriter loads or writes.
        self._rewriting = Workers(settings.threads or usable_cpus(), _REWRITER_BATCH_CHARACTERS)
        parts = device, settings.cpu_runtime, settings.critic_model, settings.critic_layer, rewriter.config.name
        self._version = f"{detector.name}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:8]}"
        MODEL.labels(detector.name, device).set(1)

    async def version(self) -> str:
        return self._version

    async def detect(
        self, texts: Sequence[str], language: Language | None = None, policy: Policy = DEFAULT_POLICY
    ) -> list[Detection]:
        return await self._workers.map(self._detector.detect, texts, len, language, policy)

    async def rate(self, texts: Sequence[str]) -> list[Rating]:
        return await self._workers.map(self._detector.rate, texts, len)

    async def appraise(self, passages: Sequence[Passage]) -> list[Appraisal]:
        def work(chunk: list[Passage]) -> list[Appraisal]:
            return list(map(self._editor.appraise, chunk))

        return await self._rewriting.map(work, passages, _length)

    async def critique(self, groups: Sequence[Candidates], policy: Policy = DEFAULT_POLICY) -> list[list[Critique]]:
        def work(chunk: list[Candidates]) -> list[list[Critique]]:
            return [self._critic.critique(group.passage, group.generations, policy) for group in chunk]

        def size(group: Candidates) -> int:
            return len(group.passage.text) + sum(len(each.text) for each in group.generations)

        return await self._rewriting.map(work, groups, size)

    async def edit(self, passages: Sequence[Passage], policy: Policy = DEFAULT_POLICY) -> list[list[Critique]]:
        def work(chunk: list[Passage]) -> list[list[Critique]]:
            return [self._editor.suggest(passage, policy) for passage in chunk]

        return await self._rewriting.map(work, passages, _length)

    async def aclose(self) -> None:
        self._workers.close()
        self._rewriting.close()
        if self._processes:
            self._processes.close()


def _length(passage: Passage) -> int:
    return len(passage.text)


def _critic(
    encoder: TextEncoder, detector: Detector, rewriter: RewriterOnDemand, settings: Settings, device: str
) -> Critic:
    profile = PROFILES[settings.profile]
    if not settings.critic_model:
        return Critic(encoder, detector, rewriter, profile)
    try:
        from aegis_detector.critic.hub import HubStates
    except ImportError as error:
        raise SetupError(f"AEGIS_CRITIC_MODEL {NEEDS_TORCH}.") from error
    return Critic(encoder, detector, rewriter, profile, HubStates(settings.critic_model, settings.critic_layer, device))
