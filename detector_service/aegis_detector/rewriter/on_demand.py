"""Loading the rewriter when the first toxic comment needs it, so that detecting alone pays nothing for it."""

import threading
from pathlib import Path

from aegis_detector.memory import release_freed_memory
from aegis_detector.rewriter.checkpoint import RewriterCheckpoint
from aegis_detector.rewriter.runtime import RewriterRuntime


class RewriterOnDemand:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        with RewriterCheckpoint.opened(folder) as stored:
            self.config = stored.config
        self._folder = folder
        self._threads = threads
        self._lock = threading.Lock()
        self._runtime: RewriterRuntime | None = None

    @property
    def runtime(self) -> RewriterRuntime:
        with self._lock:
            if not self._runtime:
                with RewriterCheckpoint.opened(self._folder) as stored:
                    self._runtime = RewriterRuntime(stored, self._threads)
                release_freed_memory()
            return self._runtime
