"""What is timed. Each function gives figures by name."""

import asyncio
import csv
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from aegis import Aegis
from aegis.client import AsyncClient, Client
from aegis_gateway.wire import MAX_BATCH_TEXTS, MAX_TEXT_CHARACTERS
from aegis_training.benchmark.servers import AEGIS, ENVIRONMENT, Server, serving
from aegis_training.benchmark.traffic import marked_up

Figures = dict[str, float]

LATENCY = "/detect, median ms"
RATES = (
    "/detect/batch, comments a second",
    "/detect from 32 clients, comments a second",
    "Client.detect_many, comments a second",
    "aegis scan with its start, comments a second",
    "Aegis.detect_many, comments a second",
    "AsyncClient.detect_many, comments a second",
    "/detect/batch in markup, comments a second",
)
EVERYDAY_RATES = ("everyday batches, comments a second", "everyday batches in markup, comments a second")
_CLIENTS = 32
_ROUNDS = 3
_SCAN_ROUNDS = 20
_SETTLING_SECONDS = 0.3
"""After a batch, a lone comment is soon given two cores again."""


def embedded(texts: Sequence[str], everyday: Sequence[str] = ()) -> Figures:
    with serving("--cache-ttl", "0") as server:
        figures = {"start to ready, s": server.start_seconds} | _detecting(server, texts)
        batches = {RATES[6]: marked_up(texts), EVERYDAY_RATES[0]: everyday, EVERYDAY_RATES[1]: marked_up(everyday)}
        figures |= {name: _batch_rate(server, own) for name, own in batches.items() if own}
        figures["memory after detecting, MiB"] = server.mebibytes("VmRSS")
        figures |= _rewriting(server, texts)
        figures["memory after rewriting, MiB"] = server.mebibytes("VmRSS")
        figures |= _large_jobs(server, texts)
        figures[RATES[5]] = asyncio.run(_async_rate(f"http://127.0.0.1:{server.port}", texts))
        with Client(f"http://127.0.0.1:{server.port}") as python_client:
            figures |= _one_and_many(python_client, texts, RATES[2])
        figures["peak memory, MiB"] = server.mebibytes("VmHWM")
    with serving() as server, server.client() as client:
        pairs = [(client.seconds("/detect", {"text": texts[0]}), client.seconds("/healthz")) for _ in range(1000)]
    hit, health = (1000 * median(seconds) for seconds in zip(*pairs, strict=True))
    return figures | {"cache hit, median ms": hit, "/healthz, median ms": health}


def split(texts: Sequence[str]) -> Figures:
    with (
        serving("detector") as detector,
        serving("gateway", "--cache-ttl", "0", "--detector-url", f"http://127.0.0.1:{detector.port}") as gateway,
    ):
        return _detecting(gateway, texts) | _rewriting(gateway, texts)


def two_processes(texts: Sequence[str]) -> Figures:
    """What the serving process does for each comment cannot be shared out, so it caps a machine of any size."""
    with serving("--cache-ttl", "0", "--processes", "2") as server:
        figures = _detecting(server, texts)
        for name, measure in (("in batches", _batch_rate), ("from 32 clients", _crowd_rate)):
            before = server.own_cpu_seconds()
            measure(server, texts)
            figures[f"serving process, ms a comment {name}"] = (
                1000 * (server.own_cpu_seconds() - before) / (_ROUNDS * len(texts))
            )
    return figures


def library(texts: Sequence[str]) -> Figures:
    with Aegis(device=ENVIRONMENT.get("AEGIS_DEVICE", "auto"), detector_url=None) as aegis:
        return _one_and_many(aegis, texts, RATES[4])


def command_line(texts: Sequence[str]) -> Figures:
    def seconds(*arguments: str | Path) -> float:
        started = time.perf_counter()
        subprocess.run([*AEGIS, *arguments], env=ENVIRONMENT, check=True, capture_output=True)
        return time.perf_counter() - started

    with tempfile.TemporaryDirectory() as folder:
        comments, results = Path(folder, "comments.csv"), Path(folder, "results.csv")
        with comments.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([text] for text in ["text", *[*texts] * _SCAN_ROUNDS])
        scan = seconds("scan", comments, "--output", results, "--cache-ttl", "0")
    return {
        "aegis detect, one comment, s": seconds("detect", "--", texts[0]),
        RATES[3]: _SCAN_ROUNDS * len(texts) / scan,
    }


def _one_and_many(judge: Aegis | Client, texts: Sequence[str], rate: str) -> Figures:
    def seconds(call: Callable[[Any], object], argument: object) -> float:
        started = time.perf_counter()
        call(argument)
        return time.perf_counter() - started

    return {
        f"{type(judge).__name__}.detect, median ms": 1000 * median(seconds(judge.detect, text) for text in texts),
        rate: _ROUNDS * len(texts) / seconds(judge.detect_many, [*texts] * _ROUNDS),
    }


async def _async_rate(url: str, texts: Sequence[str]) -> float:
    async with AsyncClient(url) as client:
        started = time.perf_counter()
        await client.detect_many([*texts] * _ROUNDS)
        return _ROUNDS * len(texts) / (time.perf_counter() - started)


def _detecting(server: Server, texts: Sequence[str]) -> Figures:
    with server.client() as client:
        client.call("/detect/batch", {"texts": texts[:MAX_BATCH_TEXTS]})
        time.sleep(_SETTLING_SECONDS)
        latency = median(client.seconds("/detect", {"text": text}) for text in texts)
    return {LATENCY: 1000 * latency, RATES[0]: _batch_rate(server, texts), RATES[1]: _crowd_rate(server, texts)}


def _batch_rate(server: Server, texts: Sequence[str]) -> float:
    batches = [texts[first : first + MAX_BATCH_TEXTS] for first in range(0, len(texts), MAX_BATCH_TEXTS)]
    with server.client() as client:
        return (
            _ROUNDS * len(texts) / sum(client.seconds("/detect/batch", {"texts": each}) for each in batches * _ROUNDS)
        )


def _crowd_rate(server: Server, texts: Sequence[str]) -> float:
    def one_client(number: int) -> None:
        with server.client() as client:
            for text in (*texts,)[number::_CLIENTS] * _ROUNDS:
                client.call("/detect", {"text": text})

    started = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        list(pool.map(one_client, range(_CLIENTS)))
    return _ROUNDS * len(texts) / (time.perf_counter() - started)


def _rewriting(server: Server, texts: Sequence[str]) -> Figures:
    with server.client() as client:
        toxic = [text for text in texts if client.call("/detect", {"text": text})["toxic"]]
        return {
            f"{path}, toxic comments, median ms": 1000 * median(client.seconds(path, {"text": text}) for text in toxic)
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
