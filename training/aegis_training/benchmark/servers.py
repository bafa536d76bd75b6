"""Servers started for a benchmark, and a client light enough to share their cores."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Literal

from aegis_gateway.wire import MAX_BATCH_TEXTS
from aegis_shared.errors import SetupError

AEGIS = (sys.executable, "-m", "aegis")
# Only the model's own settings carry over: a benchmark must not reach the operator's Redis or LLM.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith("AEGIS_")
    or name.removeprefix("AEGIS_") in ("MODEL", "PROFILE", "CPU_RUNTIME", "THREADS", "PROCESSES")
}


class Client(HTTPConnection):
    def call(self, path: str, body: object = None) -> Any:
        return json.loads(self.exchange(path, None if body is None else json.dumps(body).encode()))

    def exchange(self, path: str, content: bytes | None) -> bytes:
        self.request("POST" if content else "GET", path, content, {"Content-Type": "application/json"})
        reply = self.getresponse()
        answer = reply.read()
        if reply.status != 200:
            raise SetupError(f"{path} answered {reply.status}: {json.loads(answer)['error']['message']}")
        return answer

    def detect(self, text: str) -> Any:
        return self.call("/detect", {"text": text})

    def detect_many(self, texts: Sequence[str]) -> None:
        for first in range(0, len(texts), MAX_BATCH_TEXTS):
            self.call("/detect/batch", {"texts": texts[first : first + MAX_BATCH_TEXTS]})

    def seconds(self, path: str, body: object = None) -> float:
        started = time.perf_counter()
        self.call(path, body)
        return time.perf_counter() - started


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    start_seconds: float

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def client(self) -> closing[Client]:
        return closing(Client("127.0.0.1", self.port))

    def own_cpu_seconds(self) -> float:
        """Without its workers'. Linux only."""
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self, measure: Literal["VmHWM", "VmRSS"]) -> float:
        """Its resident memory at its peak, or now, and what its workers hold besides. Linux only."""
        own = _kibibytes(self.pid, "status", measure) - _kibibytes(self.pid, "status", "RssAnon")
        # These shares add up to each page once, however many of the processes have it.
        return (own + sum(_kibibytes(pid, "smaps_rollup", "Pss_Anon") for pid in _family(self.pid))) / 1024


def _kibibytes(pid: int, file: str, field: str) -> int:
    return int(Path(f"/proc/{pid}/{file}").read_text().partition(f"{field}:")[2].split()[0])


def _family(pid: int) -> list[int]:
    children = (child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split())
    return [pid, *(each for child in children for each in _family(int(child)))]


@contextmanager
def serving(*arguments: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    started = time.perf_counter()
    command = [*AEGIS, "serve", *arguments, "--port", str(port)]
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, env=ENVIRONMENT, stderr=log) as process:
        try:
            while not _is_ready(port):
                if process.poll() is not None:
                    log.seek(0)
                    raise SetupError(f"The server stopped while starting: {log.read().decode()}")
                time.sleep(0.02)
            yield Server(port, process.pid, time.perf_counter() - started)
        finally:
            process.terminate()


def _is_ready(port: int) -> bool:
    try:
        with closing(Client("127.0.0.1", port)) as client:
            return bool(client.call("/readyz"))
    except ConnectionError:
        return False
