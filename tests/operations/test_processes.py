"""Detecting in several processes."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from aegis_detector.model.checkpoint import BUNDLED
from aegis_detector.processes.turns import Turns
from tests.detector.test_model import TEXTS
from tests.servers import Api, aegis_server, eventually


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "(zombie)" not in status.read_text()


def cpu_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@pytest.fixture(scope="module")
def expected(keyed_gateway):
    with Api(keyed_gateway.url, "secret") as api:
        return [api.detect(text) for text in TEXTS]


def test_answers_metrics_and_limits_are_those_of_one_process_and_a_dead_worker_is_replaced(expected):
    settings = {"processes": 2, "cache_ttl": 0, "api_keys": "one,other", "rate_limit": 30_000}
    with aegis_server(**settings) as server, Api(server.url, "one") as api, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(api.detect, TEXTS * 4)) == expected * 4
        assert api.metric("aegis_detections_total") == 4 * len(TEXTS)
        os.kill(descendants(server.process.pid)[-1], signal.SIGKILL)
        assert api.post("/detect/batch", json={"texts": TEXTS}).json()["results"] == expected
        assert list(pool.map(api.detect, TEXTS)) == expected
        assert "A detector process died" in server.log
        with Api(server.url, "other") as other:
            eventually(lambda: other.send_json("/detect", {"text": " " * 10_000}).status_code == 429)
        family = descendants(server.process.pid)
        server.kill()
        eventually(lambda: not any(map(is_running, family)))


def test_a_dead_worker_is_not_replaced_by_one_with_another_model(checkpoint, expected, tmp_path):
    shutil.copytree(BUNDLED, tmp_path, dirs_exist_ok=True)
    with aegis_server(processes=2, model=tmp_path) as server, Api(server.url) as api:
        config = checkpoint.config.model_copy(update={"name": "another"})
        (tmp_path / "config.json").write_text(config.model_dump_json())
        os.kill(descendants(server.process.pid)[-1], signal.SIGKILL)
        eventually(lambda: not any(map(is_running, descendants(server.process.pid))))
        assert api.post("/detect/batch", json={"texts": TEXTS}).json()["results"] == expected
        assert "detects alone" in server.log


def test_a_lone_comment_stays_in_the_serving_process_which_is_also_the_spare():
    turns = Turns(2)
    with turns.taken(is_one_comment=True) as first, turns.taken(is_one_comment=True) as second:
        assert (first, second) == (False, True)
    with ExitStack() as stack:
        assert [stack.enter_context(turns.taken(is_one_comment=False)) for _ in range(3)] == [True, True, False]


def test_the_process_metrics_count_the_workers():
    with aegis_server(processes=2) as server, Api(server.url) as api:
        api.post("/detect/batch", json={"texts": [f"You idiot, number {n} is wrong." for n in range(256)]})
        workers = sum(map(cpu_seconds, descendants(server.process.pid)))
        assert api.metric("aegis_process_cpu_seconds_total") >= cpu_seconds(server.process.pid) + workers / 2
        assert workers > 0.1


def test_workers_share_one_torch_runtime_and_finish_their_work_when_stopped(expected):
    with aegis_server(processes=2, cpu_runtime="torch") as server, Api(server.url) as api:
        with ThreadPoolExecutor(5) as pool:
            assert [found["toxic"] for found in pool.map(api.detect, TEXTS)] == [found["toxic"] for found in expected]
            family = descendants(server.process.pid)
            # A batch, because a lone comment would not go to a worker.
            texts = [f"The meeting in room {n} starts at noon." for n in range(150)]
            long = pool.submit(api.post, "/detect/batch", json={"texts": texts})
            eventually(lambda: long.done() or api.metric("aegis_queue_characters"))
            server.process.terminate()
            assert [found["action"] for found in long.result().json()["results"]] == ["allow"] * len(texts)
        server.process.wait(30)
        eventually(lambda: not any(map(is_running, family)))
