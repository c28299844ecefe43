"""The cache of outputs. Each is stored the moment it arrives, so a killed run loses none."""

import json
import threading
import uuid
from contextlib import suppress

from compsuite.cache import cache_folder
from compsuite.compressor import FAILURES
from compsuite.matrix.messages import Output


class OutputStore:
    """One fitted system's outputs, as lines of JSON. Every writer has a file of its own, so none needs a lock."""

    def __init__(self, key: str, timeout: float) -> None:
        self._folder, self._timeout = cache_folder("outputs", key), timeout
        self._file = self._folder / f"{uuid.uuid4().hex}.jsonl"
        self._lock = threading.Lock()

    def read(self) -> dict[str, Output]:
        """The stored outputs by item key. A damaged line is passed over, and so gets recomputed."""
        found = {}
        for file in sorted(self._folder.glob("*.jsonl")):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    key, timeout, bits, *fields = json.loads(line)
                    output = Output(tuple(bit == "1" for bit in bits), *fields)
                    if timeout == self._timeout or not _hurried(output, min(timeout, self._timeout)):
                        found[key] = output
        return found

    def add(self, key: str, output: Output) -> None:
        if output.status in FAILURES or output.keep is None:
            return
        line = json.dumps([key, self._timeout, "".join("01"[kept] for kept in output.keep), *output[1:-1]])
        # A full disk costs the next run some time, and must not end this one.
        with self._lock, suppress(OSError), self._file.open("a", encoding="utf-8") as stream:
            stream.write(line + "\n")


def _hurried(output: Output, timeout: float) -> bool:
    """Whether another time limit might have given another output."""
    return output.status == "feasible" or (output.seconds or 0) > timeout / 2
