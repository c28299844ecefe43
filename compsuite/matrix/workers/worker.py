"""A worker process's main loop: it runs the generator functions that it is sent, and streams what they yield."""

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
from compsuite.systems.sources import is_installed


def explain(error: BaseException) -> str:
    """An exception as one line, with the last place in the user's own code that it passed."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [
        f" ({Path(frame.f_code.co_filename).name}, line {line})"
        for frame, line in frames
        if not frame.f_globals.get("__name__", "").startswith("compsuite.")
        and not is_installed(Path(frame.f_code.co_filename))
        and not frame.f_code.co_filename.startswith("<")
    ]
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
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(requests)
            try:
                for value in function(*arguments):
                    send("value", value)
                send("done", None)
            except StopRunError as error:
                send("stop", describe(error))
            except BaseException as error:
                send("bad input" if isinstance(error, CompsuiteError) else "error", explain(error))
    os._exit(0)
