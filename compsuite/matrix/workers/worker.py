"""A worker process's main loop: it runs the functions that it is sent, and holds the system that they last started."""

import gc
import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from compsuite.core import progress
from compsuite.core.errors import CompsuiteError, StopRunError, describe
from compsuite.systems.sources import is_users


def explain(error: BaseException) -> str:
    """An exception as one line, with the last place in the user's own code that it passed."""
    frames = [
        (frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_users(frame)
    ]
    places = [f" ({Path(code.co_filename).name}, line {line})" for code, line in frames]
    return describe(error)[:500] + (places[-1] if places else "")


def main() -> None:
    # Importing torch and compiling make millions of objects that stay, so looking for cycles among them is waste.
    gc.set_threshold(50_000)
    # The messages get private copies of the pipes, so a system may print or read without harm.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    lock = threading.Lock()

    def send(kind: str, value: Any) -> None:
        message = pickle.dumps((kind, value))
        with lock:
            replies.write(message)
            replies.flush()

    progress.redirect(lambda *update: send("progress", update))
    compressor = None
    with suppress(EOFError, BrokenPipeError):
        while True:
            kind, function, arguments = pickle.load(requests)
            try:
                if kind == "stream":
                    for value in function(compressor, *arguments):
                        send("value", value)
                elif kind == "start":
                    compressor = None  # so that two models are never in memory at once
                    compressor = function(*arguments)
                else:
                    send("value", function(*arguments))
                send("done", None)
            except StopRunError as error:
                send("stop", describe(error))
            except BaseException as error:
                send("bad input" if isinstance(error, CompsuiteError) else "error", explain(error))
    os._exit(0)
