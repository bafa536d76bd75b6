"""The detector, the critic and the editor on the loaded models."""

import hashlib
import shutil
from collections.abc import Sequence
from importlib.util import find_spec

from aegis_detector.critic.critic import Critic
from aegis_detector.detector import Detector
from aegis_detector.editor import Editor
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.model_set import ModelSet
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.runtime import Runtime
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
_NEEDS_TORCH = "needs torch and transformers: install the package with its `torch` extra"


class DetectorService:
    def __init__(self, settings: Settings) -> None:
        models, device = ModelSet.load(settings.model), _device(settings)

        def encoder(checkpoint: Checkpoint) -> TextEncoder:
            return TextEncoder(checkpoint, _runtime(checkpoint, settings, device))

        self._encoder = encoder(models.general)
        specialists = {language: encoder(checkpoint) for language, checkpoint in models.specialists.items()}
        self._detector = Detector(self._encoder, specialists, PROFILES[settings.profile])
        threads = 1 if settings.threads == 1 else min(_REWRITER_THREADS, usable_cpus())
        rewriter = RewriterOnDemand(settings.rewriter_model or BUNDLED_REWRITER, threads)
        self._critic = _critic(self._encoder, self._detector, rewriter, settings, device)
        self._editor = Editor(self._encoder, rewriter, self._critic)
        if _runs_in_torch(settings, device):
            # One thread keeps torch busy, and more would only fight over the interpreter's lock.
            self._workers = Workers(settings.threads or 1, _TORCH_BATCH_CHARACTERS)
        else:
            self._workers = Workers(settings.threads or usable_cpus(), _ONNX_BATCH_CHARACTERS)
        # Threads of its own, so that no detection waits while the rewriter loads or writes.
        self._rewriting = Workers(settings.threads or usable_cpus(), _REWRITER_BATCH_CHARACTERS)
        parts = device, settings.cpu_runtime, settings.critic_model, settings.critic_layer, rewriter.config.name
        self._version = f"{self._detector.name}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:8]}"
        MODEL.labels(self._detector.name, device).set(1)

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


def _length(passage: Passage) -> int:
    return len(passage.text)


def _device(settings: Settings) -> str:
    # Importing torch takes seconds, so it is asked only where there is an NVIDIA driver.
    has_cuda = False
    if settings.device != "cpu" and shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers"):
        import torch

        has_cuda = torch.cuda.is_available()
    if settings.device == "cuda" and not has_cuda:
        raise SetupError(f"AEGIS_DEVICE is cuda, but no GPU is usable. Besides a driver, it {_NEEDS_TORCH}.")
    return "cuda" if has_cuda else "cpu"


def _runs_in_torch(settings: Settings, device: str) -> bool:
    return device == "cuda" or settings.cpu_runtime == "torch"


def _runtime(checkpoint: Checkpoint, settings: Settings, device: str) -> Runtime:
    if not _runs_in_torch(settings, device):
        return OnnxRuntime(checkpoint, 1 if settings.threads == 1 else usable_cpus())
    try:
        from aegis_detector.model.torch_runtime import TorchRuntime
    except ImportError as error:
        raise SetupError(f"AEGIS_CPU_RUNTIME {_NEEDS_TORCH}.") from error
    return TorchRuntime(checkpoint, device)


def _critic(
    encoder: TextEncoder, detector: Detector, rewriter: RewriterOnDemand, settings: Settings, device: str
) -> Critic:
    profile = PROFILES[settings.profile]
    if not settings.critic_model:
        return Critic(encoder, detector, rewriter, profile)
    try:
        from aegis_detector.critic.hub import HubStates
    except ImportError as error:
        raise SetupError(f"AEGIS_CRITIC_MODEL {_NEEDS_TORCH}.") from error
    return Critic(encoder, detector, rewriter, profile, HubStates(settings.critic_model, settings.critic_layer, device))
