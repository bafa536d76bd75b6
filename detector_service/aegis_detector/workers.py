"""Running the encoder's work off the event loop."""

import asyncio
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from aegis_shared.tasks import map_concurrently

Item = TypeVar("Item")
Result = TypeVar("Result")

_CGROUP = Path("/sys/fs/cgroup")
# The quota and then the period, under cgroup v2 and v1.
_CPU_LIMIT_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
_QUICK_CHARACTERS = 1000


def usable_cpus(cgroup: Path = _CGROUP) -> int:
    """The CPUs that we may run on, or the container's limit if that is lower."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _CPU_LIMIT_FILES:
        if (cgroup / names[0]).exists():
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            return min(cpus, math.ceil(int(quota) / int(period))) if quota.isdigit() else cpus
    return cpus


class _Job(NamedTuple):
    work: Callable[..., list[Any]]
    options: tuple[object, ...]
    items: list[Any]
    size: int
    outcome: Future[list[Any]]


class Lane:
    """A thread that comes free takes the next job and the like ones behind it, so batches grow and never wait."""

    def __init__(self, name: str, threads: int, batch_size: int) -> None:
        self.pool = ThreadPoolExecutor(threads, name)
        self._batch_size = batch_size
        self._waiting: deque[_Job] = deque()
        self._lock = threading.Lock()

    def submit(
        self, work: Callable[..., list[Result]], items: list[Any], size: int, *options: object
    ) -> Future[list[Result]]:
        self._waiting.append(job := _Job(work, options, items, size, Future()))
        self.pool.submit(self._run_next)
        return job.outcome

    def _run_next(self) -> None:
        if jobs := [job for job in self._take() if job.outcome.set_running_or_notify_cancel()]:
            self._run_together(jobs)

    def _run_together(self, jobs: list[_Job]) -> None:
        try:
            results = iter(jobs[0].work([item for job in jobs for item in job.items], *jobs[0].options))
        except BaseException as error:  # A panic in a Rust library is no Exception.
            if len(jobs) == 1:
                jobs[0].outcome.set_exception(error)
                return
            for job in jobs:  # One request's text must not fail another's.
                self._run_together([job])
        else:
            for job in jobs:
                job.outcome.set_result(list(islice(results, len(job.items))))

    def _take(self) -> list[_Job]:
        jobs: list[_Job] = []
        room = self._batch_size
        with self._lock:
            while self._waiting:
                job = self._waiting[0]
                if jobs and (job.size >= room or (job.work, job.options) != (jobs[0].work, jobs[0].options)):
                    break
                jobs.append(self._waiting.popleft())
                room -= job.size + 1
        return jobs


class Workers:
    """Large jobs have threads of their own, so that a short comment never queues behind one."""

    def __init__(self, threads: int, batch_characters: int) -> None:
        self._threads = threads
        self._batch_characters = batch_characters
        self._quick = Lane("aegis-quick", threads, batch_characters)
        self._bulk = Lane("aegis-bulk", threads, batch_characters)

    async def map(
        self, work: Callable[..., list[Result]], items: Sequence[Item], size: Callable[[Item], int], *options: object
    ) -> list[Result]:
        """`work` takes some of the items, and then the options."""
        chunks: list[list[Item]] = []
        room = 0
        for item in items:
            if size(item) > room or not chunks:
                chunks.append([])
                room = self._batch_characters
            chunks[-1].append(item)
            room -= size(item)
        lane = self._quick if sum(map(size, items)) <= _QUICK_CHARACTERS else self._bulk

        async def run(chunk: list[Item]) -> list[Result]:
            return await asyncio.wrap_future(lane.submit(work, chunk, sum(map(size, chunk)), *options))

        # A job queues only a few chunks at a time, so two large jobs take turns.
        return [result for results in await map_concurrently(run, chunks, 2 * self._threads) for result in results]

    def close(self) -> None:
        for lane in (self._quick, self._bulk):
            lane.pool.shutdown(wait=False, cancel_futures=True)
