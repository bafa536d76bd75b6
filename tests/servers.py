"""Real servers on loopback, and a scripted LLM for injecting faults."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

CLEAN_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("AEGIS_")}


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Server:
    def __init__(self, command, port, environment=None):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self._command, self._environment = command, CLEAN_ENVIRONMENT | (environment or {})
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._start()

    def _start(self):
        self.process = subprocess.Popen(self._command, env=self._environment, stdout=self._log, stderr=self._log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self._start()
        self.__enter__()

    def __enter__(self):
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.05)
        self.process.kill()
        raise RuntimeError(f"The server did not start:\n{self.log}")

    def __exit__(self, *_):
        self.kill()
        self._log.close()

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 24, 0).decode()


def aegis_server(*service, **settings):
    port = free_port()
    environment = {f"AEGIS_{name.upper()}": str(value) for name, value in settings.items()}
    return Server([sys.executable, "-m", "aegis", "serve", *service, "--port", str(port)], port, environment)


def llm_process(answer):
    """A scripted LLM that can be frozen and killed."""
    port = free_port()
    return Server([sys.executable, __file__, str(port), answer], port)


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Api(httpx.Client):
    def __init__(self, url, key=None):
        super().__init__(base_url=url, timeout=120, headers={"Authorization": f"Bearer {key}"} if key else {})

    def send_json(self, path, body):
        # `json.dumps` can escape half a surrogate pair, which httpx's own encoding cannot.
        return self.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})

    def detect(self, text, **options):
        return self.send_json("/detect", {"text": text, **options}).raise_for_status().json()

    def detoxify(self, text, **options):
        return self.send_json("/detoxify", {"text": text, **options}).raise_for_status().json()

    def metric(self, series):
        lines = self.get("/metrics").text.splitlines()
        return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(series))


def completion(content, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


class ScriptedLlm:
    """`reply` takes a request's body and gives a status and a body, or None to hang until the caller leaves."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.models, self.paths = [], []
        self.requests, self.keys, self.abandoned = [], [], threading.Event()
        self.reply = lambda body: (500, {"error": {"message": "unscripted"}})

    def says(self, *rounds):
        """One answer for the first draft, and optionally another for every reflection."""
        self.reply = lambda body: completion(rounds[-1] if is_reflection(body) else rounds[0])

    @contextmanager
    def serving(self, port=0, tls=None):
        llm = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.answer(200, {"data": llm.models})

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if body.get("max_tokens") == 1:  # The gateway asking whether we are back.
                    self.answer(*completion("Hi"))
                    return
                llm.requests.append(body)
                llm.paths.append(self.path)
                llm.keys.append(self.headers["Authorization"])
                abandoned = llm.abandoned
                if reply := llm.reply(body):
                    self.answer(*reply)
                else:
                    self.rfile.read(1)
                    abandoned.set()

            def answer(self, status, body, headers=()):
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        ThreadingHTTPServer.request_queue_size = 128
        with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/v1"
            yield self
            server.shutdown()


def is_reflection(body):
    return "problems" in comment_in(body)


def comment_in(body):
    """The JSON that carries the passage to be rewritten."""
    return json.loads(body["messages"][-1]["content"])


if __name__ == "__main__":
    scripted = ScriptedLlm()
    scripted.says(sys.argv[2])
    with scripted.serving(int(sys.argv[1])):
        threading.Event().wait()
