"""The serving process's side. Keys, limits, the cache and the metrics all stay there, so none needs sharing."""

import gc
import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext
from operator import attrgetter
from typing import Any, TypeVar

from aegis_detector.detector import Detector
from aegis_detector.model.runtime import Runtime
from aegis_detector.processes import worker
from aegis_detector.processes.shared_runtime import RuntimeOwner
from aegis_detector.processes.turns import Turns
from aegis_shared.detection import Detection
from aegis_shared.errors import DetectorUnavailableError, SetupError
from aegis_shared.policy import Policy
from aegis_shared.service_messages import Rating
from aegis_shared.settings import Settings
from aegis_shared.taxonomy import Language

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_TRIES = 2


class DetectorProcesses:
    """Its methods block, as a `Detector`'s do."""

    def __init__(self, own: Detector, settings: Settings, count: int, shared: Mapping[str, Runtime]) -> None:
        """The workers encode on the shared runtimes, by checkpoint version. With none, each encodes for itself."""
        if "forkserver" not in multiprocessing.get_all_start_methods():
            raise SetupError("AEGIS_PROCESSES above 1 needs Linux or macOS.")
        self._own = own
        self._owner = RuntimeOwner(shared) if shared else None
        self._plan = worker.Plan(
            model=settings.model, profile=settings.profile, owner=self._owner and self._owner.address
        )
        self._count = count
        self._turns = Turns(count)
        self._lock = threading.Lock()
        self._pool = self._working_pool()

    def detect(self, texts: Sequence[str], hint: Language | None, policy: Policy) -> list[Detection]:
        return self._call(Detector.detect, texts, hint, policy)

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        return self._call(Detector.rate, texts)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self._owner:
            self._owner.close()

    def _working_pool(self) -> ProcessPoolExecutor | None:
        """There is none on a system without shared memory, or if the model's folder has changed since the start."""
        try:
            pool = self._new_pool()
            if pool.submit(worker.call, attrgetter("name")).result() == self._own.name:
                return pool
            pool.shutdown()
            cause = "the model's folder now holds another model"
        except (OSError, EOFError, NotImplementedError, BrokenProcessPool) as error:
            cause = repr(error)
        logger.error("No detector processes could be started, so this one detects alone: %s.", cause)
        return None

    def _new_pool(self) -> ProcessPoolExecutor:
        """Forks of this process share its models. Where another thread may hold a lock, a fork would hang on it."""
        if sys.platform == "linux" and threading.active_count() == 1:
            gc.freeze()  # A collection would write to every object, and so give each worker its own copy.
            return ProcessPoolExecutor(self._count, multiprocessing.get_context("fork"), worker.start, (self._own,))
        # The models load once more, in a process that does nothing but fork the workers.
        os.environ[worker.PLAN_VARIABLE] = self._plan.model_dump_json()
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["aegis_detector.processes.preload"])
        return ProcessPoolExecutor(self._count, context, worker.start, (self._plan,))

    def _call(self, method: Callable[..., Result], texts: Sequence[str], *options: Any) -> Result:
        with self._turns.taken(is_one_comment=len(texts) == 1) if self._pool else nullcontext(False) as in_a_worker:
            for _ in range(_TRIES):
                if in_a_worker and (pool := self._pool):
                    try:
                        return pool.submit(worker.call, method, texts, *options).result()
                    except BrokenProcessPool:
                        self._replace(pool)
                else:
                    return method(self._own, texts, *options)
        raise DetectorUnavailableError("The detector's processes died twice while judging this request.")

    def _replace(self, broken: ProcessPoolExecutor) -> None:
        with self._lock:
            if self._pool is broken:
                logger.error("A detector process died. The processes are started again.")
                self._pool = self._working_pool()
