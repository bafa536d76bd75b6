"""Sending thousands of requests a second. An HTTP library would take a core of the server's for that."""

import json
import selectors
import socket
import time
from collections.abc import Sequence
from typing import NamedTuple, cast

from aegis_shared.errors import SetupError

_TICK_SECONDS = 0.002
_LONGEST_IDLE_SECONDS = 4
"""Just under the server's, so that no request is sent on a connection that it is closing."""


class Answer(NamedTuple):
    request: bytes
    status: int
    seconds: float
    body: bytes


def request(path: str, body: object) -> bytes:
    content = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: aegis\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    return head.encode() + b"\r\n\r\n" + content


class Sender:
    """Opens a connection whenever none is free, so that a slow server does not slow the traffic."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._selector = selectors.DefaultSelector()
        self._free: dict[socket.socket, float] = {}
        self._asked: dict[socket.socket, tuple[bytes, float, bytearray]] = {}

    def in_turn(self, requests: Sequence[bytes], at_once: int) -> list[Answer]:
        answers = []
        for each in requests:
            while len(self._asked) >= at_once:
                answers += self._received()
            self._send(each)
        return answers + self._rest()

    def at_rate(self, requests: Sequence[bytes], a_second: float) -> list[Answer]:
        answers, started = [], time.perf_counter()
        for number, each in enumerate(requests):
            if (early := started + number / a_second - time.perf_counter()) > 0:
                time.sleep(max(early, _TICK_SECONDS))
            answers += self._received(0)
            self._send(each)
        return answers + self._rest()

    def close(self) -> None:
        for connection in (*self._free, *self._asked):
            connection.close()
        self._selector.close()

    def _send(self, content: bytes) -> None:
        connection = self._connection()
        self._asked[connection] = content, time.perf_counter(), bytearray()
        connection.sendall(content)

    def _connection(self) -> socket.socket:
        while self._free:
            connection, since = self._free.popitem()
            if time.perf_counter() - since < _LONGEST_IDLE_SECONDS:
                return connection
            self._drop(connection)
        connection = socket.create_connection(("127.0.0.1", self._port))
        self._selector.register(connection, selectors.EVENT_READ)
        return connection

    def _received(self, timeout: float | None = None) -> list[Answer]:
        answers = []
        for key, _ in self._selector.select(timeout):
            connection = cast(socket.socket, key.fileobj)
            if self._free.pop(connection, None):  # The server has closed an idle one.
                self._drop(connection)
                continue
            content, sent_at, reply = self._asked[connection]
            if not (more := connection.recv(1 << 16)):
                raise SetupError("The server closed a connection without answering.")
            reply += more
            head, blank_line, body = bytes(reply).partition(b"\r\n\r\n")
            if blank_line and len(body) == int(head.partition(b"content-length:")[2].split()[0]):
                del self._asked[connection]
                self._free[connection] = now = time.perf_counter()
                answers.append(Answer(content, int(head.split()[1]), now - sent_at, body))
        return answers

    def _rest(self) -> list[Answer]:
        answers = []
        while self._asked:
            answers += self._received()
        return answers

    def _drop(self, connection: socket.socket) -> None:
        self._selector.unregister(connection)
        connection.close()
