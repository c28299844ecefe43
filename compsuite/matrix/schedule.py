"""Running jobs on a pool: look in the cache, fit if anything is missing, then compress in chunks."""

from __future__ import annotations

import math
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any, NamedTuple

from compsuite import progress
from compsuite.budget import BudgetRule
from compsuite.errors import CompsuiteError, describe
from compsuite.matrix import tasks
from compsuite.matrix.backlog import Backlog
from compsuite.matrix.messages import Cell, Item, Output, Training
from compsuite.matrix.plan import Job
from compsuite.matrix.pools import LocalPool, Pool
from compsuite.matrix.process import WorkerError
from compsuite.matrix.store import OutputStore

SENTENCES_WITH_ATTENTION = 5
_CHUNKS_PER_SLOT = 8
_LARGEST_CHUNK = 200


class _Gap(NamedTuple):
    """An output that the cache does not have."""

    cell: Cell
    place: int
    item: Item
    key: str
    store: OutputStore | None


class Schedule:
    """`reused` counts outputs from the cache. `bad_input` has the systems' refusals to load or fit."""

    def __init__(self, jobs: Sequence[Job], local: LocalPool, pool: Pool) -> None:
        self._waiting, self._local, self._pool = Backlog(jobs), local, pool
        self._total = sum(len(dataset.test) for job in jobs for dataset in job.cells.values())
        self._outputs: dict[Cell, dict[int, Output]] = {cell: {} for job in jobs for cell in job.cells}
        self._finished: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._running = self._done = self.reused = 0
        self._lock = threading.Lock()
        self.bad_input: list[str] = []

    def run(self) -> dict[Cell, list[Output]]:
        while self._waiting or self._running:
            # A job starts only when a slot is free, so that few fitted systems are in memory at once.
            if self._waiting and self._running < self._pool.slots:
                self._start(self._waiting.take())
            else:
                self._finished.get()()
                self._running -= 1
        return {cell: [found[place] for place in range(len(found))] for cell, found in self._outputs.items()}

    def _submit(self, pool: Pool, then: Callable[[Any], None], gaps: Sequence[_Gap], *call: Any) -> None:
        """Call `then` on this thread with the task's result. If the task fails, so do its gaps."""
        future = pool.submit(*call)

        def finish() -> None:
            try:
                result = future.result()
            except WorkerError as error:
                self.bad_input += [error.message] if error.kind == "bad input" else []
                self._fail(gaps, f"could not be fitted or loaded: {error.message}")
            except CancelledError as error:
                raise CompsuiteError(
                    "the Dask scheduler was lost; run the same command again to resume"
                ) from error
            except Exception as error:
                if pool.shares_memory or isinstance(error, CompsuiteError):
                    raise
                self._fail(gaps, f"the cluster could not run it: {describe(error)}")
            else:
                then(result)

        self._running += 1
        future.add_done_callback(lambda _: self._finished.put(finish))

    def _start(self, job: Job) -> None:
        gaps = self._consult_cache(job)
        if job.system.error:
            self._fail(gaps, job.system.error)
        elif gaps:
            training = job.teacher.training(job.needs)
            # Files that options name are here, and perhaps nowhere else.
            pool = self._local if job.system.traits.files else self._pool
            self._submit(
                pool, partial(self._spread, job, training, gaps), gaps, tasks.prepare, job.setup, training
            )

    def _consult_cache(self, job: Job) -> list[_Gap]:
        conditions = job.setup.conditions
        store = OutputStore(job.setup.key, conditions.timeout) if conditions.use_cache else None
        stored = store.read() if store else {}
        gaps = []
        for cell, dataset in job.cells.items():
            rule = BudgetRule.parse(cell[1])
            for place, (example, sentence_key) in enumerate(zip(dataset.test, dataset.test_keys)):
                budget, first_few = rule.resolve(example), place < SENTENCES_WITH_ATTENTION
                references = example.references if "references" in job.needs else ()
                key = " ".join(map(str, (sentence_key, *vars(budget).values(), first_few, *references)))
                if key in stored:
                    self._outputs[cell][place] = stored[key]
                else:
                    item = Item(example.sentence, budget, first_few, references)
                    gaps.append(_Gap(cell, place, item, key, store))
        found = sum(len(self._outputs[cell]) for cell in job.cells)
        self.reused += found
        self._advance(found)
        return gaps

    def _spread(self, job: Job, training: Training, gaps: Sequence[_Gap], message: bytes | None) -> None:
        self._waiting.fitted(job)
        batch_size = job.system.traits.batch_size
        prepared = self._pool.share(tasks.Prepared(job.setup, message or training, batch_size))
        even_share = math.ceil(len(gaps) / (self._pool.slots * _CHUNKS_PER_SLOT))
        # A batched system gets the same batches with any number of jobs.
        size = batch_size if batch_size > 1 else min(_LARGEST_CHUNK, even_share)
        for first in range(0, len(gaps), size):
            chunk = gaps[first : first + size]
            call: list[Any] = [tasks.compress, prepared, [gap.item for gap in chunk]]
            if self._pool.shares_memory:
                call.append(lambda index, output, chunk=chunk: self._record(chunk[index], output))
            self._submit(self._pool, partial(self._record_all, chunk), chunk, *call)

    def _fail(self, gaps: Sequence[_Gap], error: str) -> None:
        self._record_all(gaps, [Output.failure(gap.item.sentence, error) for gap in gaps])

    def _record_all(self, gaps: Sequence[_Gap], outputs: Sequence[Output]) -> None:
        for gap, output in zip(gaps, outputs, strict=True):
            if gap.place not in self._outputs[gap.cell]:
                self._record(gap, output)

    def _record(self, gap: _Gap, output: Output) -> None:
        self._outputs[gap.cell][gap.place] = output
        if gap.store:
            gap.store.add(gap.key, output)
        self._advance(1)

    def _advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            progress.update("compressing", self._done, self._total)
