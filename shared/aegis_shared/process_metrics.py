"""The process metrics, with the worker processes counted in."""

import multiprocessing
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from prometheus_client import Metric, ProcessCollector
from prometheus_client.registry import Collector

_CPU, _MEMORY = "aegis_process_cpu_seconds", "aegis_process_resident_memory_bytes"


class ProcessFamilyCollector(Collector):
    def __init__(self) -> None:
        self._cpu_seconds: dict[str, float] = {}
        """Dead workers stay in it, because a counter must not fall."""

    def collect(self) -> Iterator[Metric]:
        memory = 0
        for pid in (str(child.pid) for child in multiprocessing.active_children()):
            with suppress(OSError):  # It has just ended, or this is not Linux.
                memory += _unshared_bytes(pid)
                for cpu in (metric for metric in _metrics_of(pid) if metric.name == _CPU):
                    self._cpu_seconds[pid] = cpu.samples[0].value
        workers = {_CPU: sum(self._cpu_seconds.values()), _MEMORY: memory}
        for metric in _metrics_of("self"):
            metric.samples = [each._replace(value=each.value + workers.get(metric.name, 0)) for each in metric.samples]
            yield metric


def _unshared_bytes(pid: str) -> int:
    lines = Path("/proc", pid, "smaps_rollup").read_text().splitlines()
    return sum(1024 * int(line.split()[1]) for line in lines if line.startswith("Private_Dirty:"))


def _metrics_of(pid: str) -> list[Metric]:
    return list(ProcessCollector("aegis", partial(str, pid), registry=None).collect())
