"""Running the encoder's work off the event loop."""

import asyncio
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from shared.tasks import map_concurrently

Item = TypeVar("Item")
Result = TypeVar("Result")

_CPU_LIMIT = Path("/sys/fs/cgroup/cpu.max")


def usable_cpus(limit_file: Path = _CPU_LIMIT) -> int:
    """The CPUs that we may run on, or the container's limit if that is lower."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota, period = limit_file.read_text().split() if limit_file.exists() else ("max", "")
    return cpus if quota == "max" else min(cpus, math.ceil(int(quota) / int(period)))


class Workers:
    """Large jobs have threads of their own, so that a short comment never queues behind one."""

    def __init__(self, threads: int, chunk_characters: int) -> None:
        self._threads = threads
        self._chunk_characters = chunk_characters
        self._quick = ThreadPoolExecutor(threads, "aegis-quick")
        self._bulk = ThreadPoolExecutor(threads, "aegis-bulk")

    async def map(
        self, work: Callable[[list[Item]], list[Result]], items: Sequence[Item], size: Callable[[Item], int]
    ) -> list[Result]:
        chunks: list[list[Item]] = []
        room = 0
        for item in items:
            if size(item) > room or not chunks:
                chunks.append([])
                room = self._chunk_characters
            chunks[-1].append(item)
            room -= size(item)
        pool = self._quick if len(chunks) == 1 and room >= 0 else self._bulk
        loop = asyncio.get_running_loop()
        # A job queues only a few chunks at a time, so two large jobs take turns.
        done = await map_concurrently(lambda chunk: loop.run_in_executor(pool, work, chunk), chunks, 2 * self._threads)
        return [result for results in done for result in results]

    def close(self) -> None:
        for pool in (self._quick, self._bulk):
            pool.shutdown(wait=False, cancel_futures=True)
