import hashlib
import socket
import threading
import time
from email.utils import formatdate
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from compsuite import CompsuiteError
from compsuite.corpora import download
from compsuite.corpora.download import RemoteFile
from tests.helpers import write

TEXT = "one\n\nthree\n"
FILE = RemoteFile("owner/repo/commit/data.txt", hashlib.sha256(TEXT.encode()).hexdigest())


@pytest.fixture(params=["folder", "server"])
def source(request, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPSUITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        mirror = (
            tmp_path / "mirror" if request.param == "folder" else f"http://127.0.0.1:{server.server_port}/"
        )
        monkeypatch.setenv("COMPSUITE_MIRROR", str(mirror))
        yield write(tmp_path / "mirror" / FILE.path, TEXT)
        server.shutdown()


def test_a_file_is_fetched_once(source):
    assert FILE.lines() == ["one", "", "three"]
    source.unlink()
    assert FILE.lines() == ["one", "", "three"]


def test_a_damaged_copy_is_fetched_again(source):
    FILE.fetch().write_text("one")
    assert FILE.fetch().read_text() == TEXT


def test_a_broken_download_is_never_cached(source, tmp_path):
    source.write_text("one\n")
    with pytest.raises(CompsuiteError, match="wrong hash"):
        FILE.fetch()
    source.unlink()
    with pytest.raises(CompsuiteError, match="COMPSUITE_MIRROR"):
        FILE.fetch()
    assert list((tmp_path / "cache" / "downloads").iterdir()) == []


def test_no_network_is_one_line_and_exit_code_2(cli, tmp_path, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("COMPSUITE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("COMPSUITE_MIRROR", f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        code, _, error = cli("run", "--corpus", "nw", "--system", "lead")
    assert (code, error.count("\n")) == (2, 1)
    assert "connect to the network" in error


@pytest.fixture
def refusing(tmp_path, monkeypatch):
    """A list of refusals that a server gives before the file, and a list of the seconds that were waited."""
    refusals, waits = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, wait = refusals.pop(0) if refusals else (200, None)
            self.send_response(status)
            if wait is not None:
                self.send_header("Retry-After", wait)
            self.end_headers()
            self.wfile.write(TEXT.encode() if status == 200 else b"no")

    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=waits.append))
    monkeypatch.setenv("COMPSUITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("COMPSUITE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield refusals, waits
        server.shutdown()


def test_a_rate_limit_is_waited_out_as_the_server_asks(refusing, caplog):
    refusals, waits = refusing
    refusals += [(429, "7"), (429, None), (503, formatdate(time.time() + 300, usegmt=True))]
    assert FILE.lines() == ["one", "", "three"]
    assert waits == [7, 60, pytest.approx(300, abs=30)]
    assert "429 Too Many Requests" in caplog.text


@pytest.mark.parametrize(
    ("answers", "waited", "message"),
    [
        ([(429, "2")] * 4, [2, 2, 2], "429 Too Many Requests.*try again in 2 s"),
        ([(429, "3600")], [], "429 Too Many Requests.*try again in 3600 s"),
        ([(404, None)], [], r"404 Not Found\); set COMPSUITE_MIRROR"),
        ([(500, "soon")], [], "500 Internal Server Error.*try again later"),
    ],
)
def test_a_refusal_gives_its_status_and_does_not_blame_the_network(refusing, answers, waited, message):
    refusals, waits = refusing
    refusals += answers
    with pytest.raises(CompsuiteError, match=message) as error:
        FILE.fetch()
    assert (waits, "network" in str(error.value)) == (waited, False)


def test_a_file_url_may_hold_escapes(tmp_path, monkeypatch):
    (file := tmp_path / "my mirror" / "a.txt").parent.mkdir()
    file.write_bytes(b"spaced\n")
    monkeypatch.setenv("COMPSUITE_MIRROR", file.parent.as_uri())
    assert RemoteFile("a.txt", hashlib.sha256(b"spaced\n").hexdigest()).lines() == ["spaced"]
