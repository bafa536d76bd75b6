"""Each interface that users call. Each function gives figures by name."""

import asyncio
import csv
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from aegis import Aegis
from aegis.client import AsyncClient, Client
from aegis_gateway.wire import MAX_TEXT_CHARACTERS
from aegis_training.benchmark.measures import RATE, ROUNDS, Figures, one_and_many, seconds
from aegis_training.benchmark.servers import AEGIS, ENVIRONMENT, Server, serving
from aegis_training.benchmark.traffic import MIXED, Traffic

CLIENTS = 32
_SCAN_ROUNDS = 10


def embedded(traffic: Traffic, in_between: Iterable[Callable[[], object]] = ()) -> Figures:
    """It is timed before and after each of those calls, because a shared machine's speed moves by the minute."""
    with serving("--cache-ttl", "0") as server:
        runs = [_detecting(server, traffic)]
        for call in in_between:
            call()
            runs.append(_detecting(server, traffic))
        figures = {name: median(run[name] for run in runs) for name in runs[0]}
        figures["start to ready, s"] = server.start_seconds
        figures["memory after detecting, MiB"] = server.mebibytes("VmRSS")
        figures |= _rewriting(server, traffic.mixed)
        figures["memory after rewriting, MiB"] = server.mebibytes("VmRSS")
        figures |= _large_jobs(server, traffic.mixed)
        figures["peak memory, MiB"] = server.mebibytes("VmHWM")
    with serving() as server, server.client() as client:
        cached = {"text": traffic.mixed[0]}
        pairs = [(client.seconds("/detect", cached), client.seconds("/healthz")) for _ in range(1000)]
    hit, health = (1000 * median(each) for each in zip(*pairs, strict=True))
    return figures | {"cache hit, ms": hit, "/healthz, ms": health}


def split_services(traffic: Traffic) -> Figures:
    with (
        serving("detector") as detector,
        serving("gateway", "--cache-ttl", "0", "--detector-url", detector.url) as gateway,
    ):
        return _detecting(gateway, traffic) | _rewriting(gateway, traffic.mixed)


def one_process(traffic: Traffic) -> Figures:
    with serving("--cache-ttl", "0", "--processes", "1") as server:
        return _detecting(server, traffic) | {"memory after detecting, MiB": server.mebibytes("VmRSS")}


def serial_share(traffic: Traffic) -> Figures:
    """What the serving process does for each comment cannot be shared out, so it caps a machine of any size."""
    texts = traffic.mixed
    with serving("--cache-ttl", "0", "--processes", "2") as server, server.client() as client:
        figures = {}
        for name, send in (
            ("in batches", partial(client.detect_many, texts * ROUNDS)),
            (f"from {CLIENTS} clients", partial(_crowd_rate, server, texts)),
        ):
            before = server.own_cpu_seconds()
            send()
            each = (server.own_cpu_seconds() - before) / (ROUNDS * len(texts))
            figures[f"serving process, ms a comment {name}"] = 1000 * each
    return figures


def python_client(traffic: Traffic) -> Figures:
    with serving("--cache-ttl", "0") as server, Client(server.url) as caller:
        return one_and_many(caller.detect, caller.detect_many, traffic)


def async_client(traffic: Traffic) -> Figures:
    with serving("--cache-ttl", "0") as server, asyncio.Runner() as loop:
        caller = AsyncClient(server.url)
        figures = one_and_many(
            lambda text: loop.run(caller.detect(text)), lambda texts: loop.run(caller.detect_many(texts)), traffic
        )
        loop.run(caller.aclose())
    return figures


def library(traffic: Traffic) -> Figures:
    with Aegis(device=ENVIRONMENT.get("AEGIS_DEVICE", "auto"), detector_url=None) as aegis:
        return one_and_many(aegis.detect, aegis.detect_many, traffic)


def command_line(traffic: Traffic) -> Figures:
    """Each figure includes the start."""

    def run(*arguments: str | Path) -> None:
        subprocess.run([*AEGIS, *arguments], env=ENVIRONMENT, check=True, capture_output=True)

    figures = {}
    for kind, texts in traffic.kinds.items():
        with tempfile.TemporaryDirectory() as folder:
            comments, results = Path(folder, "comments.csv"), Path(folder, "results.csv")
            with comments.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([text] for text in ["text", *texts * _SCAN_ROUNDS])
            scan = seconds(run, "scan", comments, "--output", results, "--cache-ttl", "0")
        figures[f"{kind}, {RATE} in aegis scan"] = _SCAN_ROUNDS * len(texts) / scan
        figures[f"{kind}, s for one in aegis detect"] = seconds(run, "detect", "--", texts[0])
    return figures


def _detecting(server: Server, traffic: Traffic) -> Figures:
    with server.client() as caller:
        figures = one_and_many(caller.detect, caller.detect_many, traffic)
    return figures | {f"{MIXED}, {RATE} from {CLIENTS} clients": _crowd_rate(server, traffic.mixed)}


def _crowd_rate(server: Server, texts: Sequence[str]) -> float:
    def one_client(number: int) -> None:
        with server.client() as client:
            for text in (*texts,)[number::CLIENTS] * ROUNDS:
                client.detect(text)

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(one_client, range(CLIENTS)))
    return ROUNDS * len(texts) / (time.perf_counter() - started)


def _rewriting(server: Server, texts: Sequence[str]) -> Figures:
    with server.client() as client:
        toxic = [text for text in texts if client.detect(text)["toxic"]]
        return {
            f"{path}, median for toxic comments, ms": 1000
            * median(client.seconds(path, {"text": text}) for text in toxic)
            for path in ("/detect", "/detoxify")
            if toxic
        }


def _large_jobs(server: Server, texts: Sequence[str]) -> Figures:
    joined = "\n".join(texts)
    longest = (joined * (1 + MAX_TEXT_CHARACTERS // len(joined)))[:MAX_TEXT_CHARACTERS]
    with server.client() as client, server.client() as other, ThreadPoolExecutor(1) as pool:
        figures = {
            f"/detect, {n:,} characters, ms": 1000 * client.seconds("/detect", {"text": longest[:n]})
            for n in (5000, 50_000)
        }
        large = pool.submit(other.call, "/detect/batch", {"texts": [longest] * 3})
        beside: list[float] = []
        while not large.done() or len(beside) < 2:
            beside.append(client.seconds("/detect", {"text": texts[len(beside) % len(texts)]}))
        large.result()
    return figures | {"/detect beside a batch of the longest comments, p99 ms": 1000 * quantiles(beside, n=100)[-1]}
