"""What runs in a worker process."""

import multiprocessing
import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from aegis_detector.detector import Detector
from aegis_detector.loading import load_detector
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.runtime import Runtime
from aegis_detector.processes.shared_runtime import SharedRuntime
from aegis_shared.detection import Detection
from aegis_shared.policy import Policy
from aegis_shared.service_messages import Rating
from aegis_shared.taxonomy import Language

PLAN_VARIABLE = "_AEGIS_WORKER_PLAN"

_detector: Detector


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: Path | None
    profile: str
    owner: str | None
    """The address of the process that encodes for all."""


@cache
def loaded(plan: Plan) -> Detector:
    def runtime_for(checkpoint: Checkpoint) -> Runtime:
        return SharedRuntime(plan.owner, checkpoint.version) if plan.owner else OnnxRuntime(checkpoint)

    return load_detector(plan.model, plan.profile, runtime_for)[1]


def start(plan: Plan) -> None:
    global _detector
    os.setsid()  # Ctrl-C is for the serving process, which stops us once it has answered its last requests.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _detector = loaded(plan)


def detect(texts: Sequence[str], hint: Language | None, policy: Policy) -> list[Detection]:
    return _detector.detect(texts, hint, policy)


def rate(texts: Sequence[str]) -> list[Rating]:
    return _detector.rate(texts)


def _end_with_parent() -> None:
    """A parent that is killed has no chance to stop us."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
