"""The cache of fitted models and of outputs. The runner alone writes it, so a cluster needs no shared folder."""

import json
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from compsuite.core.answer import Answer
from compsuite.core.cache import cache_folder
from compsuite.core.compressor import SolverFacts
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import replacing
from compsuite.core.sentence import Output
from compsuite.matrix.data import Dataset
from compsuite.matrix.workers.messages import Item, System
from compsuite.results.run import RowSeed
from compsuite.systems.models import ModelArchive


class SystemAnswers:
    """One system's answers by item key. Budgets that give a sentence the same limits share its answer.

    If the system is cached, each is written as a line of JSON the moment it arrives, so a killed run loses none.
    """

    def __init__(self, system: System, cells: Mapping[RowSeed, Dataset], afresh: bool) -> None:
        self.system, self._timeout, self._lock = system, system.conditions.timeout, threading.Lock()
        folder = cache_folder("outputs", system.key) if system.is_cached else None
        self._file = folder and folder / f"{uuid.uuid4().hex}.jsonl"  # runs that share the cache write apart
        self.found = dict(self._read(folder)) if folder and not afresh else {}
        self.keys: dict[RowSeed, list[str]] = {}
        self.missing: dict[str, Item] = {}
        for cell, dataset in cells.items():
            items = system.items(cell.corpus, cell.budget, dataset.examples, dataset.limits(cell.budget))
            self.keys[cell] = [f"{key} {item[1:]}" for key, item in zip(dataset.sentence_keys, items)]
            for key, item in zip(self.keys[cell], items):
                if key not in self.found:
                    self.missing.setdefault(key, item)

    def _read(self, folder: Path) -> Iterator[tuple[str, Answer]]:
        """Yield the cached answers with their keys. Each file is read as far as its first damaged line."""
        for file in sorted(folder.glob("*.jsonl")):
            with suppress(OSError, ValueError, TypeError):
                for line in file.read_bytes().splitlines():
                    key, timeout, words, bits, text, *fields, facts, attention = json.loads(line)
                    output = Output(tuple(words), bits and tuple(bit == "1" for bit in bits), text)
                    answer = Answer._make([output, *fields, SolverFacts(**facts), attention])
                    # Under another time limit, a search that was stopped or slow might end otherwise.
                    is_slow = (answer.seconds or 0) > min(timeout, self._timeout) / 2
                    if timeout == self._timeout or not (is_slow or answer.status == "feasible"):
                        yield key, answer

    def add(self, key: str, answer: Answer) -> None:
        self.found[key] = answer
        if self._file and not answer.failed:
            (words, keep, text), *fields, facts, attention = answer
            bits = keep and "".join("01"[kept] for kept in keep)
            line = json.dumps([key, self._timeout, words, bits, text, *fields, vars(facts), attention])
            with self._lock, suppress(OSError), self._file.open("a", encoding="utf-8") as stream:
                stream.write(line + "\n")


def read_model(learner: System) -> ModelArchive | None:
    """A learner's fitted model, unless it is absent or damaged."""
    with suppress(CompsuiteError, OSError):
        return ModelArchive.read(_model_folder(learner))
    return None


def write_model(learner: System, model: ModelArchive) -> None:
    # A full disk costs the next run some time, and must not end this one.
    with suppress(CompsuiteError), replacing(_model_folder(learner)) as folder:
        model.write(folder)
    if learner.checkpoint:
        learner.checkpoint.unlink(missing_ok=True)


def _model_folder(learner: System) -> Path:
    return (cache_folder("models") if learner.is_cached else learner.conditions.scratch) / learner.key
