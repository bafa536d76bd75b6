"""The serving process's side. Keys, limits, the cache and the metrics all stay there, so none needs sharing."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from aegis_detector.model.runtime import Runtime
from aegis_detector.processes import worker
from aegis_detector.processes.shared_runtime import RuntimeOwner
from aegis_shared.detection import Detection
from aegis_shared.errors import SetupError
from aegis_shared.policy import Policy
from aegis_shared.service_messages import Rating
from aegis_shared.settings import Settings
from aegis_shared.taxonomy import Language

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_LANES = 2


class DetectorProcesses:
    """Its methods block, as a `Detector`'s do."""

    def __init__(self, settings: Settings, count: int, shared: Mapping[str, Runtime]) -> None:
        """The workers encode on the shared runtimes, by checkpoint version. With none, each encodes for itself."""
        if "forkserver" not in multiprocessing.get_all_start_methods():
            raise SetupError("AEGIS_PROCESSES above 1 needs Linux or macOS.")
        self._owner = RuntimeOwner(shared) if shared else None
        self._plan = worker.Plan(
            model=settings.model, profile=settings.profile, owner=self._owner and self._owner.address
        )
        # The models load once, in the process that the workers are forked from, so that they share its memory.
        os.environ[worker.PLAN_VARIABLE] = self._plan.model_dump_json()
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(["aegis_detector.processes.preload"])
        self._count = count
        self._lock = threading.Lock()
        self._pool = self._new_pool()
        self.rate([])  # Ready means loaded.

    def detect(self, texts: Sequence[str], hint: Language | None, policy: Policy) -> list[Detection]:
        return self._in_a_worker(worker.detect, texts, hint, policy)

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        return self._in_a_worker(worker.rate, texts)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        if self._owner:
            self._owner.close()

    def _new_pool(self) -> ProcessPoolExecutor:
        """Each lane may use the whole count, so that short comments never wait for long ones. They start as needed."""
        return ProcessPoolExecutor(_LANES * self._count, self._context, worker.start, (self._plan,))

    def _in_a_worker(self, work: Callable[..., Result], *arguments: Any) -> Result:
        pool = self._pool
        try:
            return pool.submit(work, *arguments).result()
        except BrokenProcessPool:
            with self._lock:
                if self._pool is pool:
                    logger.error("A detector process died. The processes are started again.")
                    self._pool = self._new_pool()
            return self._pool.submit(work, *arguments).result()
