"""The cache of fitted models and of outputs. The runner alone writes it, so a cluster needs no shared folder."""

import json
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from compsuite.core.cache import cache_folder
from compsuite.core.compressor import FAILURES
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import replacing
from compsuite.matrix.caching.notes import Note
from compsuite.matrix.workers.messages import Output, Product, Setup
from compsuite.matrix.workers.shipping import archive, extract
from compsuite.systems import models


class Store:
    """One run's view of the cache. Without the cache, fits are kept in `scratch`, and outputs are not kept."""

    def __init__(self, use_cache: bool, scratch: Path) -> None:
        self._use_cache = use_cache
        self._models = cache_folder("models") if use_cache else scratch
        self._holds = cache(Note.holds) if use_cache else lambda note: True

    def model(self, setup: Setup) -> Product | None:
        """The fitted model, unless it is absent, damaged or stale."""
        folder = self._models / setup.key
        with suppress(CompsuiteError, OSError, ValueError, TypeError):
            notes = frozenset(Note(*note) for note in json.loads((folder / "notes.json").read_bytes()))
            if all(map(self._holds, notes)):
                models.check_files(folder / "model")
                return Product(archive(folder / "model"), notes)
        return None

    def add_model(self, setup: Setup, model: Product) -> None:
        def write(into: Path) -> None:
            extract(model.content or b"", into / "model")
            (into / "notes.json").write_text(json.dumps(list(model.notes)), encoding="utf-8")

        # A full disk costs the next run some time, and must not end this one.
        with suppress(CompsuiteError):
            if model.content:
                with replacing(self._models / setup.key) as into:
                    write(into)
            if checkpoint := setup.checkpoint():
                checkpoint.unlink(missing_ok=True)

    def outputs(self, setup: Setup) -> "OutputLog | None":
        return OutputLog(setup, self._holds) if self._use_cache else None


class OutputLog:
    """One system's outputs as lines of JSON, each after the notes that it rests on.

    An output is written the moment it arrives, so a killed run loses none. Every run has a file of its own.
    """

    def __init__(self, setup: Setup, holds: Callable[[Note], bool]) -> None:
        self._folder, self._timeout = cache_folder("outputs", setup.key), setup.conditions.timeout
        self._file = self._folder / f"{uuid.uuid4().hex}.jsonl"
        self._system, self._holds = setup.system, holds
        self._written: set[Note] = set()
        self.held: set[Note] = set()
        """The notes of the outputs that `read` found."""
        self._lock = threading.Lock()

    def read(self) -> dict[str, Output]:
        """The outputs by item key. A file counts as far as its first damaged line or stale note."""
        found = {}
        for file in sorted(self._folder.glob("*.jsonl")):
            with suppress(OSError, ValueError, TypeError):
                for line in file.read_bytes().splitlines():
                    notes, key, timeout, bits, *fields, words = json.loads(line)
                    if not all(self._holds(Note(*note)) for note in notes):
                        break
                    self.held.update(Note(*note) for note in notes)
                    output = Output(bits and tuple(bit == "1" for bit in bits), *fields)._replace(
                        words=tuple(words)
                    )
                    if timeout == self._timeout or not _hurried(output, min(timeout, self._timeout)):
                        found[key] = output
        return found

    def add(self, key: str, output: Output) -> None:
        if output.status in FAILURES:
            return
        bits, new = output.keep and "".join("01"[kept] for kept in output.keep), output.notes - self._written
        with self._lock, suppress(OSError), self._file.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps([list(new), key, self._timeout, bits, *output[1:-1]]) + "\n")
            stream.flush()
            self._written |= new
        for note in new:
            if note.kind == "unseen":
                print(
                    f"{self._system} {note.name}, so its outputs will be computed again next time; "
                    "to cache them, give it a version, or list the files that decide them in its depends_on",
                    file=sys.stderr,
                )


def _hurried(output: Output, timeout: float) -> bool:
    """Whether another time limit might have given another output."""
    return output.status == "feasible" or (output.seconds or 0) > timeout / 2
