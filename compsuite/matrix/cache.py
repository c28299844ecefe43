"""The cache of fitted models and of outputs. The runner alone writes it, so a cluster needs no shared folder."""

import json
import shutil
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compsuite.core.answer import Answer
from compsuite.core.cache import cache_folder
from compsuite.core.compressor import SolverFacts
from compsuite.core.errors import CompsuiteError, StopRunError
from compsuite.core.files import replacing
from compsuite.core.sentence import Output
from compsuite.matrix.workers.messages import Setup
from compsuite.systems import models


class AnswerLog:
    """One system's answers as lines of JSON. Each is written the moment it arrives, so a killed run loses none."""

    def __init__(self, setup: Setup) -> None:
        self._folder, self._timeout = cache_folder("outputs", setup.key), setup.conditions.timeout
        self._file = self._folder / f"{uuid.uuid4().hex}.jsonl"  # runs that share the cache write apart
        self._lock = threading.Lock()

    def read(self) -> dict[str, Answer]:
        """The answers by item key. A file counts as far as its first damaged line."""
        found = {}
        for file in sorted(self._folder.glob("*.jsonl")):
            with suppress(OSError, ValueError, TypeError):
                for line in file.read_bytes().splitlines():
                    key, timeout, words, bits, text, *fields, facts, attention = json.loads(line)
                    keep = bits and tuple(bit == "1" for bit in bits)
                    answer = Answer(
                        Output(tuple(words), keep, text), *fields, SolverFacts(**facts), attention
                    )
                    # Under another time limit, a search that was stopped or slow might end otherwise.
                    hurried = (
                        answer.status == "feasible" or (answer.seconds or 0) > min(timeout, self._timeout) / 2
                    )
                    if timeout == self._timeout or not hurried:
                        found[key] = answer
        return found

    def add(self, key: str, answer: Answer) -> None:
        if answer.failed:
            return
        words, keep, text = answer.output
        line = [key, self._timeout, words, keep and "".join("01"[kept] for kept in keep), text]
        line += [*answer[1:-2], vars(answer.facts), answer.attention]
        with self._lock, suppress(OSError), self._file.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(line) + "\n")


class Cache:
    """One run's view of the cache. When that is not in use, fits are kept in `scratch`, and outputs are not kept."""

    def __init__(self, in_use: bool, scratch: Path) -> None:
        self._in_use, self._models = in_use, cache_folder("models") if in_use else scratch
        self._used: dict[str, Setup] = {}

    def model(self, setup: Setup) -> bytes | None:
        """The fitted model's archive, unless it is absent or damaged."""
        self._used[setup.key] = setup
        with suppress(CompsuiteError, OSError):
            models.check_files(self._models / setup.key)
            return models.archive(self._models / setup.key)
        return None

    def add_model(self, setup: Setup, model: bytes | None) -> None:
        # A full disk costs the next run some time, and must not end this one.
        with suppress(CompsuiteError):
            if model:
                with replacing(self._models / setup.key) as folder:
                    models.extract(model, folder)
            if checkpoint := setup.checkpoint():
                checkpoint.unlink(missing_ok=True)

    def answers(self, setup: Setup) -> AnswerLog | None:
        self._used[setup.key] = setup
        return AnswerLog(setup) if self._in_use else None

    def drop_unvouched(self) -> list[str]:
        """Delete what was kept only so that the run could resume. Gives the names of the plug-ins behind it."""
        setups = [setup for setup in self._used.values() if setup.unvouched and self._in_use]
        for setup in setups:
            for kind in ("models", "outputs"):
                shutil.rmtree(cache_folder(kind) / setup.key, ignore_errors=True)
            (cache_folder("checkpoints") / setup.key).unlink(missing_ok=True)
        return list(dict.fromkeys(name for setup in setups for name in setup.unvouched))


@contextmanager
def open_cache(in_use: bool) -> Iterator[Cache]:
    """Only a run that was interrupted leaves the results of a plug-in that does not say what it depends on."""
    with tempfile.TemporaryDirectory() as scratch:
        cache = Cache(in_use, Path(scratch))
        try:
            yield cache
        except StopRunError:
            raise
        except Exception:
            cache.drop_unvouched()
            raise
        if names := cache.drop_unvouched():
            print(
                f"Not cached: {', '.join(names)}. To reuse a system's outputs, give it a version, "
                "or list the files that it reads in its depends_on.",
                file=sys.stderr,
            )
