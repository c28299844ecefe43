"""A stand-in for a chat endpoint, on the loopback address. The tests use it too."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Reply(NamedTuple):
    """`fields` are added to the message, or to the error."""

    text: str | list[dict[str, Any]] | None
    status: int = 200
    finish_reason: str = "stop"
    fields: Mapping[str, Any] = {}
    headers: Mapping[str, str] = {"Retry-After-Ms": "10"}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serving(answer: Callable[[dict[str, Any]], Reply]) -> Iterator[str]:
    """Gives the address. `answer` gets each request's body, with its `headers`, and its last line as `sentence`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request["headers"] = {name.lower(): value for name, value in self.headers.items()}
            request["sentence"] = request["messages"][-1]["content"].splitlines()[-1]
            text, status, reason, fields, more = answer(request)
            message = {"role": "assistant", "content": text, **fields}
            choice = {"index": 0, "message": message, "finish_reason": reason}
            body = json.dumps(
                {"choices": [choice]} if status == 200 else {"error": {"message": text, **fields}}
            ).encode()
            headers = {"Content-Type": "application/json", "Content-Length": len(body), **more}
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            with suppress(ConnectionError, json.JSONDecodeError):  # the client gave up, or was killed
                super().handle()

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
