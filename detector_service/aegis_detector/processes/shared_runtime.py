"""One process owns the GPU, and encodes in one batch whatever the workers have asked for meanwhile."""

import multiprocessing
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from multiprocessing.connection import Client, Connection, Listener
from typing import Any

from aegis_detector.model.runtime import Runtime, States, Stop
from aegis_detector.workers import Lane

_BATCH_TOKENS = 16_000

Windows = Sequence[Sequence[int]]


class RuntimeOwner:
    def __init__(self, runtimes: Mapping[str, Runtime]) -> None:
        self._encoders = {version: partial(_encode, runtime) for version, runtime in runtimes.items()}
        self._lane = Lane("aegis-encoder", 1, _BATCH_TOKENS)
        self._listener = Listener(family="AF_UNIX", backlog=128, authkey=multiprocessing.current_process().authkey)
        self._is_closed = False
        self.address = str(self._listener.address)
        threading.Thread(target=self._accept, name="aegis-owner", daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        with suppress(EOFError, OSError):  # Closing the listener would not wake the thread that waits on it.
            Client(self.address, authkey=multiprocessing.current_process().authkey).close()
        self._lane.pool.shutdown(wait=False, cancel_futures=True)

    def _accept(self) -> None:
        with self._listener:
            while not self._is_closed:
                with suppress(EOFError, OSError):  # A worker may die as it connects.
                    threading.Thread(target=self._serve, args=(self._listener.accept(),), daemon=True).start()

    def _serve(self, connection: "Connection[Any, Any]") -> None:
        with connection, suppress(EOFError, ConnectionError):
            while True:
                version, windows = connection.recv()
                outcome = self._lane.submit(self._encoders[version], windows, sum(map(len, windows)))
                connection.send(outcome.exception() or outcome.result())


def _encode(runtime: Runtime, windows: Windows) -> list[States]:
    """Only the critic reads the middle states, and it is in no worker. They would double what has to be sent."""
    return [States(last, middle[:0]) for last, middle in runtime.encode(windows)]


class SharedRuntime:
    def __init__(self, address: str, version: str) -> None:
        self._address = address
        self._version = version

    @cached_property
    def _connection(self) -> "Connection[Any, Any]":
        """Made at the first use, which comes after the fork."""
        return Client(self._address, authkey=multiprocessing.current_process().authkey)

    def encode(self, windows: Windows, stop: Stop | None = None) -> list[States]:
        if not windows:
            return []
        self._connection.send((self._version, windows))
        reply: list[States] | BaseException = self._connection.recv()
        if isinstance(reply, BaseException):
            raise reply
        return reply
