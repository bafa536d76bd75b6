"""Steady traffic, each request of which can tell its own answer from another's."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.servers import Api, eventually

_NUMBERS = itertools.count(100)


def own_answer(api, **options):
    """The reply, once it is checked to be right or an honest refusal."""
    number = next(_NUMBERS)
    text = f"The {'fucking ' * (number % 2)}printer jammed again on page {number}."
    reply = api.send_json("/detoxify", {"text": text, **options})
    if reply.status_code == 200:
        rewrite = reply.json()
        assert (rewrite["status"] == "clean") is (number % 2 == 0)
        assert f" {number}." in rewrite["text"]
        assert "fuck" not in rewrite["text"]
    else:
        assert reply.status_code in (429, 503)
        assert reply.headers["Retry-After"]
    return reply


class Traffic:
    def __init__(self):
        self.statuses = []

    def next_statuses(self, count=12):
        first = len(self.statuses)
        eventually(lambda: len(self.statuses) >= first + count)
        return set(self.statuses[first:])


@contextmanager
def traffic(*urls, clients=3):
    """Like a load balancer, a client goes on to the next gateway when one does not answer."""
    seen, stop = Traffic(), threading.Event()

    def client(number):
        apis = [Api(url) for url in urls]
        while not stop.wait(0.05):
            try:
                seen.statuses.append(own_answer(apis[number % len(apis)]).status_code)
            except httpx.TransportError:
                if len(apis) == 1:
                    raise
                del apis[number % len(apis)]

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, number) for number in range(clients)]
        try:
            yield seen
        finally:
            stop.set()
            for future in running:
                future.result()
