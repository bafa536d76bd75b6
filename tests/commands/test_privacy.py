"""Nothing is written to the user's home, and nothing leaves the machine."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from aegis_detector.model.checkpoint import BUNDLED
from tests.servers import CLEAN_ENVIRONMENT, Api, Server, free_port

TOXIC = "The fucking printer jammed again."
LOCAL = re.compile(r'AF_UNIX|AF_NETLINK|"127\.0\.0\.1"|"::1"')


class Watch:
    def __init__(self, strace, folder):
        self._home, self._calls = folder / "home", folder / "calls"
        self._home.mkdir()
        traced = "trace=connect,sendto,sendmsg,sendmmsg"
        self.aegis = [strace, "--seccomp-bpf", "-f", "-e", traced, "-o", self._calls, sys.executable, "-m", "aegis"]
        # ONNX Runtime keeps quiet where it finds signs of a test run, so none is passed on.
        self.environment = {"HOME": str(self._home), "PATH": CLEAN_ENVIRONMENT["PATH"]}

    def traces(self):
        addressed = [call for call in self._calls.read_text().splitlines() if "sa_family" in call]
        return [*self._home.iterdir(), *(call for call in addressed if not LOCAL.search(call))]


@pytest.fixture
def watch(program, tmp_path):
    return Watch(program("strace"), tmp_path)


@pytest.mark.parametrize(
    "arguments",
    [
        ["detect", TOXIC],
        ["detoxify", TOXIC],
        ["scan", "in.txt", "--output", "out.xlsx"],
        ["evaluate", "disagreements", "--file", "in.txt", "--against", BUNDLED],
        ["tune", "in.jsonl", "--output", "report"],
        ["train", "in.jsonl", "--output", "tuned", "--epochs", "1"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_command_leaves_no_trace(watch, tmp_path, arguments):
    (tmp_path / "in.txt").write_text(TOXIC)
    (tmp_path / "in.jsonl").write_text('{"text": "Thanks", "label": "normal"}\n{"text": "Idiot", "label": "offensive"}')
    subprocess.run([*watch.aegis, *arguments], cwd=tmp_path, env=watch.environment, check=True)
    assert watch.traces() == []


def test_serving_leaves_no_trace(watch):
    port = free_port()
    bare = ["env", "-i", *(f"{name}={value}" for name, value in watch.environment.items())]
    with Server([*bare, *watch.aegis, "serve", "--port", str(port)], port) as server:
        strace = server.process.pid
        [served] = Path(f"/proc/{strace}/task/{strace}/children").read_text().split()
        try:
            assert Api(server.url).detoxify(TOXIC)["status"] == "rewritten"
        finally:
            os.kill(int(served), signal.SIGINT)
        server.process.wait(30)
    assert watch.traces() == []
