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
from typing import Any, TypeVar

from aegis_detector.detector import Detector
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
        self._in_own_use = threading.Lock()
        self._lock = threading.Lock()
        self._calls: set[int] = set()
        self._pool = self._new_pool()
        self._pool.submit(os.getpid).result()  # Ready means loaded.

    def detect(self, texts: Sequence[str], hint: Language | None, policy: Policy) -> list[Detection]:
        return self._call(Detector.detect, texts, hint, policy)

    def rate(self, texts: Sequence[str]) -> list[Rating]:
        return self._call(Detector.rate, texts)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        if self._owner:
            self._owner.close()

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
        """A lone comment is answered sooner here, where it has two cores and no journey.

        This process is also the spare, because long comments may hold every worker for seconds.
        """
        self._calls.add(caller := threading.get_ident())
        try:
            is_wanted_here = len(texts) == len(self._calls) == 1 or len(self._calls) > self._count
            if is_wanted_here and self._in_own_use.acquire(blocking=False):
                try:
                    return method(self._own, texts, *options)
                finally:
                    self._in_own_use.release()
            return self._in_a_worker(method, texts, *options)
        finally:
            self._calls.remove(caller)

    def _in_a_worker(self, method: Callable[..., Result], *arguments: Any) -> Result:
        pool = self._pool
        try:
            return pool.submit(worker.call, method, *arguments).result()
        except BrokenProcessPool:
            with self._lock:
                if self._pool is pool:
                    logger.error("A detector process died. The processes are started again.")
                    self._pool = self._new_pool()
            return self._pool.submit(worker.call, method, *arguments).result()
