"""`aegis data`, against a server on loopback."""

import hashlib
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from aegis.cli import main
from aegis_training.data import download
from aegis_training.data.catalogue import ALL_SETS

ROWS = b"text,label\r\nhello,0\r\n"


class Upstream(BaseHTTPRequestHandler):
    """The path says how to answer."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.before_answering()
        if self.path == "/hung-up":
            return
        body = b"another revision" if self.path == "/revised" else ROWS
        self.send_response({"/gone": 404, "/moved": 301}.get(self.path, 200))
        self.send_header("Location", "/rows")
        self.send_header("Content-Length", str(len(body) + (self.path == "/cut-short")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as server:
        server.asked, server.before_answering = [], lambda: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def publish(server, monkeypatch):
    """Replaces the catalogue, so that no test can reach a real address."""
    sets = {}
    monkeypatch.setattr(download, "PUBLIC_SETS", sets)
    monkeypatch.setattr(download, "ALL_SETS", sets)

    def publish(folder, paths, made=None):
        made = made or {}
        sets[Path(folder).name] = replace(
            ALL_SETS["beep"],
            folder=folder,
            sha256=dict.fromkeys(paths | made, hashlib.sha256(ROWS).hexdigest()),
            url={file: f"http://127.0.0.1:{server.server_port}{path}" for file, path in paths.items()},
            made=made,
        )

    return publish


@pytest.fixture
def run(publish, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["data", ".", *arguments])
        printed = capsys.readouterr()
        return status, printed.out.splitlines(), printed.err

    return run


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_open_sets_are_downloaded_once_and_research_sets_only_by_name(publish, run, server):
    publish("open/chat", {"a.csv": "/rows", "film/b.csv": "/moved"})
    publish("research/posts", {"c.csv": "/rows"})
    assert run() == (0, ["2 of 2 files match the manifest."], "")
    assert files() == {"open/chat/a.csv": ROWS, "open/chat/film/b.csv": ROWS}
    server.asked.clear()
    assert run()[0] == run("--check")[0] == 0
    assert not server.asked
    assert run("--sets", "posts")[0] == 0
    assert files()["research/posts/c.csv"] == ROWS


def test_a_file_that_sets_share_is_downloaded_and_counted_once(publish, run, server):
    publish("open/posts", {"../chat/a.csv": "/rows"})
    publish("open/chat", {"a.csv": "/rows"})
    assert run() == (0, ["1 of 1 files match the manifest."], "")
    assert (server.asked, files()) == (["/rows"], {"open/chat/a.csv": ROWS})


def test_what_differs_or_needs_making_is_reported_and_fails_only_a_check(publish, run):
    publish("open/chat", {"a.csv": "/revised"}, {"a.csv": "Ours was rebuilt.", "b.csv": "Unzip it."})
    lines = [
        "open/chat/a.csv differs from the manifest. Ours was rebuilt.",
        "open/chat/b.csv has to be made by hand. Unzip it.",
    ]
    assert run() == (0, [*lines, "0 of 2 files match the manifest."], "")
    assert files() == {"open/chat/a.csv": b"another revision"}
    assert run("--check") == (2, lines, "aegis: Missing or different from the manifest: 2 of 2 files.\n")


def test_a_check_downloads_nothing(publish, run, server):
    publish("open/chat", {"a.csv": "/rows"})
    assert run("--check")[:2] == (2, ["open/chat/a.csv is missing."])
    assert not server.asked and not Path("open").exists()


@pytest.mark.parametrize("during_the_download", [False, True])
def test_a_file_that_is_there_is_never_overwritten(publish, run, server, during_the_download):
    def write():
        Path("open/chat").mkdir(parents=True)
        Path("open/chat/a.csv").write_bytes(b"mine")

    publish("open/chat", {"a.csv": "/rows"})
    if during_the_download:
        server.before_answering = write
    else:
        write()
    assert run()[1][0] == "open/chat/a.csv differs from the manifest."
    assert files() == {"open/chat/a.csv": b"mine"}


@pytest.mark.parametrize(
    ("path", "cause"), [("/gone", "404 Not Found"), ("/cut-short", "complete message"), ("/hung-up", "disconnected")]
)
def test_a_failed_download_is_named_leaves_nothing_and_does_not_stop_the_rest(publish, run, path, cause):
    publish("open/posts", {"a.csv": path})
    publish("open/chat", {"b.csv": "/rows"})
    status, (line,), error = run()
    assert status == 2 and "1 of 2 downloads failed" in error and path in error and cause in error
    assert line.startswith("open/posts/a.csv is missing") and cause in line
    assert files() == {"open/chat/b.csv": ROWS} and not Path("open/posts").exists()


def test_a_folder_that_cannot_be_written_is_named(publish, run):
    publish("open/chat", {"a.csv": "/rows"})
    Path("open").touch()
    assert run() == (2, [], "aegis: open/chat: Not a directory.\n")


@pytest.mark.parametrize(("name", "cause"), [("chta", "no set named chta"), ("elsewhere", "Get them from https://")])
def test_a_set_that_cannot_be_had_stops_the_command_before_it_downloads(publish, run, server, name, cause):
    publish("open/chat", {"a.csv": "/rows"})
    publish("open/elsewhere", {})
    status, _, error = run("--sets", "chat", name)
    assert status == 2 and cause in error and not server.asked


def test_the_manifest_says_where_every_file_comes_from():
    page = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    for entry in ALL_SETS.values():
        assert entry.sha256.keys() == entry.url.keys() | entry.made.keys()
        assert all(re.fullmatch("[0-9a-f]{64}", digest) for digest in entry.sha256.values())
        for name, url in entry.url.items():
            assert re.fullmatch(r"https://raw\.githubusercontent\.com/[^/]+/[^/]+/([0-9a-f]{40}|HEAD)/\S+", url)
            assert "/HEAD/" not in url or f"`{name}`" in page
