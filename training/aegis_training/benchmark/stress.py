"""The embedded server at five times its capacity, and over a long run."""

import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from statistics import fmean, quantiles

from aegis_training.benchmark.measures import Figures
from aegis_training.benchmark.scenarios import CLIENTS
from aegis_training.benchmark.sender import Sender, request
from aegis_training.benchmark.servers import serving

_OVERLOAD, _OVERLOAD_SECONDS, _BATCH_EVERY, _BATCH_TEXTS = 5, 10, 200, 16
_CAPACITY_REQUESTS = 2000
_SOAK_REQUESTS, _SOAK_READINGS, _SOAK_CLIENTS, _SOAK_CHARACTERS, _REWRITE_EVERY = 100_000, 5, 4, 24, 20


def overload(texts: Sequence[str]) -> Figures:
    with serving("--cache-ttl", "0") as server, closing(Sender(server.port)) as sender:
        return _overload(sender, texts) | {"peak memory, MiB": server.mebibytes("VmHWM")}


def _overload(sender: Sender, texts: Sequence[str]) -> Figures:
    singles = [request("/detect", {"text": text}) for text in texts]
    batch = request("/detect/batch", {"texts": texts[:_BATCH_TEXTS]})
    expected = {answer.request: answer.body for answer in sender.in_turn(singles, 1)}
    capacity = _capacity(sender, singles)
    rate = _OVERLOAD * capacity
    offered = [singles[n % len(singles)] if n % _BATCH_EVERY else batch for n in range(round(rate * _OVERLOAD_SECONDS))]
    started = time.perf_counter()
    replies = sender.at_rate(offered, rate)
    seconds = time.perf_counter() - started
    answers = [answer for answer in replies if answer.request is not batch]
    served = [answer for answer in answers if answer.status == 200]
    refused = [answer.seconds for answer in answers if answer.status == 503]
    capacity = fmean([capacity, _capacity(sender, singles)])
    return {
        "capacity before and after, comments a second": capacity,
        "offered, comments a second": len(offered) / seconds,
        "answered, comments a second": len(served) / seconds,
        "answered, % of capacity": 100 * len(served) / seconds / capacity,
        "answers that differ from the idle server's": sum(got.body != expected[got.request] for got in served),
        "replies other than 200 and 503": len(answers) - len(served) - len(refused),
        "answers, p99 ms": _p99([got.seconds for got in served]),
        "refusals, p99 ms": _p99(refused),
        "comments refused, %": 100 * len(refused) / len(answers),
        "batches refused, %": 100 * fmean(answer.status == 503 for answer in replies if answer.request is batch),
    }


def _capacity(sender: Sender, requests: Sequence[bytes]) -> float:
    started = time.perf_counter()
    answers = sender.in_turn(list(islice(cycle(requests), _CAPACITY_REQUESTS)), CLIENTS)
    return sum(answer.status == 200 for answer in answers) / (time.perf_counter() - started)


def _p99(seconds: list[float]) -> float:
    return 1000 * quantiles(seconds, n=100)[-1] if len(seconds) > 1 else float("nan")


def soak(texts: Sequence[str]) -> Figures:
    """Each request is another short stretch of a comment, so the cache fills and turns over."""

    def one_client(numbers: range) -> None:
        with server.client() as client:
            for number in numbers:
                chance = random.Random(number)
                text = chance.choice(texts)
                stretch = text[chance.randrange(len(text)) :][: chance.randint(1, _SOAK_CHARACTERS)]
                client.call("/detect" if number % _REWRITE_EVERY else "/detoxify", {"text": f"{stretch} {number}"})

    figures, step = {}, _SOAK_REQUESTS // _SOAK_READINGS
    with serving() as server, ThreadPoolExecutor(_SOAK_CLIENTS) as pool:
        for done in range(step, _SOAK_REQUESTS + 1, step):
            list(pool.map(one_client, (range(done - step + n, done, _SOAK_CLIENTS) for n in range(_SOAK_CLIENTS))))
            figures[f"memory after {done:,} requests, MiB"] = server.mebibytes("VmRSS")
    return figures
