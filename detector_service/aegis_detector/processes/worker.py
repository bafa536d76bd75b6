"""What runs in a worker process."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from aegis_detector.detector import Detector
from aegis_detector.loading import load_detector
from aegis_detector.model.checkpoint import Checkpoint
from aegis_detector.model.onnx_runtime import OnnxRuntime
from aegis_detector.model.runtime import Runtime
from aegis_detector.processes.shared_runtime import SharedRuntime

PLAN_VARIABLE = "_AEGIS_WORKER_PLAN"

Result = TypeVar("Result")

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


def start(source: Detector | Plan) -> None:
    global _detector
    os.setsid()  # Ctrl-C is for the serving process, which stops us once it has answered its last requests.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _detector = loaded(source) if isinstance(source, Plan) else source


def call(method: Callable[..., Result], *arguments: Any) -> Result:
    return method(_detector, *arguments)


def _end_with_parent() -> None:
    """A parent that is killed has no chance to stop us."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
