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
    def collect(self) -> Iterator[Metric]:
        workers = {_CPU: 0.0, _MEMORY: 0.0}
        for pid in (str(child.pid) for child in multiprocessing.active_children()):
            with suppress(OSError):  # It has just ended, or this is not Linux.
                workers[_MEMORY] += _unshared_bytes(pid)
                workers[_CPU] += sum(metric.samples[0].value for metric in _metrics_of(pid) if metric.name == _CPU)
        for metric in _metrics_of("self"):
            metric.samples = [each._replace(value=each.value + workers.get(metric.name, 0)) for each in metric.samples]
            yield metric


def _unshared_bytes(pid: str) -> int:
    return 1024 * int(Path("/proc", pid, "smaps_rollup").read_text().partition("Private_Dirty:")[2].split()[0])


def _metrics_of(pid: str) -> list[Metric]:
    return list(ProcessCollector("aegis", partial(str, pid), registry=None).collect())
