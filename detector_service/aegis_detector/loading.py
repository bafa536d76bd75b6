"""Choosing the device, and putting the detector's models on it."""

import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from aegis_detector.detector import Detector
from aegis_detector.encoder import TextEncoder
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.model_set import ModelSet
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.runtime import Runtime
from aegis_shared.errors import SetupError
from aegis_shared.profiles import PROFILES
from aegis_shared.settings import Settings

NEEDS_TORCH = "needs torch and transformers: install the package with its `torch` extra"


def load_detector(
    model: Path | None, profile: str, runtime_for: Callable[[Checkpoint], Runtime]
) -> tuple[TextEncoder, Detector]:
    """With its general model."""
    models = ModelSet.load(model)
    general = TextEncoder(models.general, runtime_for(models.general))
    specialists = {language: TextEncoder(own, runtime_for(own)) for language, own in models.specialists.items()}
    return general, Detector(general, specialists, PROFILES[profile])


def chosen_device(settings: Settings) -> str:
    # Importing torch takes seconds, so it is asked only where there is an NVIDIA driver.
    has_cuda = False
    if settings.device != "cpu" and shutil.which("nvidia-smi") and find_spec("torch") and find_spec("transformers"):
        import torch

        has_cuda = torch.cuda.is_available()
    if settings.device == "cuda" and not has_cuda:
        raise SetupError(f"AEGIS_DEVICE is cuda, but no GPU is usable. Besides a driver, it {NEEDS_TORCH}.")
    return "cuda" if has_cuda else "cpu"


def runs_in_torch(settings: Settings, device: str) -> bool:
    return device == "cuda" or settings.cpu_runtime == "torch"


def own_runtime(checkpoint: Checkpoint, settings: Settings, device: str, cores: int) -> Runtime:
    if not runs_in_torch(settings, device):
        return OnnxRuntime(checkpoint, cores)
    try:
        from aegis_detector.model.torch_runtime import TorchRuntime
    except ImportError as error:
        raise SetupError(f"AEGIS_CPU_RUNTIME {NEEDS_TORCH}.") from error
    return TorchRuntime(checkpoint, device)
