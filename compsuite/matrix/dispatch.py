"""Running jobs on a pool: look in the cache, fit if anything is missing, then compress in chunks."""

from __future__ import annotations

import math
import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from compsuite.core import progress
from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, StopRunError, describe
from compsuite.core.mean_length import MeanLength
from compsuite.matrix.backlog import Backlog
from compsuite.matrix.cache import AnswerLog, Cache
from compsuite.matrix.plan import Job, Member
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Item, Setup, TrainingData
from compsuite.matrix.workers.pools import LocalPool, Pool
from compsuite.matrix.workers.process import WorkerError
from compsuite.results.run import Cell

_CHUNKS_PER_SLOT = 8
_LARGEST_CHUNK = 200


class _Gap(NamedTuple):
    """An output that the cache does not have."""

    cell: Cell
    place: int
    item: Item
    key: str
    log: AnswerLog | None
    mean: MeanLength | None
    """Set if a price is to be found for all of its cell together."""


Work = list[tuple[Member, list[_Gap]]]


class Dispatcher:
    """`reused` counts outputs from the cache. `refused` has each cell whose system refused its input, and why."""

    def __init__(self, jobs: Sequence[Job], cache: Cache, local: LocalPool, pool: Pool) -> None:
        self._waiting, self._cache, self._local, self._pool = Backlog(jobs), cache, local, pool
        cells = {c: d for job in jobs for member in job.members.values() for c, d in member.cells.items()}
        self._total = sum(len(dataset.examples) for dataset in cells.values())
        self._outputs: dict[Cell, dict[int, Answer]] = {cell: {} for cell in cells}
        self._ready: deque[Callable[[], None]] = deque()
        self._finished: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._running = self._done = self.reused = 0
        self._lock = threading.Lock()
        self.refused: dict[Cell, str] = {}

    def run(self) -> dict[Cell, list[Answer]]:
        while self._ready or self._waiting or self._running:
            # Work starts only when a slot is free, so that few fitted systems are in memory at once.
            if self._running >= self._pool.slots or not (self._ready or self._waiting):
                self._finished.get()()
                self._running -= 1
            elif self._ready:
                self._ready.popleft()()
            else:
                self._start(self._waiting.take())
        return {cell: [found[place] for place in range(len(found))] for cell, found in self._outputs.items()}

    def _submit(self, pool: Pool, then: Callable[[Any], None], gaps: Sequence[_Gap], *call: Any) -> None:
        """Call `then` on this thread with the task's result. If the task fails, so do its gaps."""
        future = pool.submit(*call)

        def finish() -> None:
            try:
                result = future.result()
            except WorkerError as error:
                self.refused |= {gap.cell: error.message for gap in gaps if error.kind == "bad input"}
                self._fail(gaps, f"could not be fitted or loaded: {error.message}")
            except CancelledError as error:
                raise StopRunError(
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

    def _pool_for(self, setup: Setup) -> Pool:
        """Files that options name are here, and perhaps nowhere else."""
        return self._local if setup.traits.files else self._pool

    def _start(self, job: Job) -> None:
        work: Work = []
        for member in job.members.values():
            gaps = self._consult_cache(member)
            if member.system.error:
                self._fail(gaps, member.system.error)
            elif gaps:
                work.append((member, gaps))
        if not work:
            return
        if not job.saves or (model := self._cache.model(job.setup)):
            self._queue_members(job, work, model if job.saves else None)
        else:
            gaps = [gap for _, own in work for gap in own]
            call = (tasks.fit, job.setup, job.teacher.training(job.needs))
            self._submit(self._pool_for(job.setup), partial(self._after_fit, job, work), gaps, *call)

    def _consult_cache(self, member: Member) -> list[_Gap]:
        log = self._cache.answers(member.setup)
        stored = log.read() if log else {}
        gaps = []
        for cell, dataset in member.cells.items():
            rule, items = (
                BudgetRule.parse(cell.budget),
                member.system.items(dataset, cell.budget, dataset.examples),
            )
            mean = MeanLength.of(rule, dataset.examples) if member.system.is_priced(rule) else None
            # At a price, each output depends on all the others.
            whole = mean and digest(
                dataset.sentence_keys, mean.target, rule.kind, [i.references for i in items]
            )
            keys = [f"{sentence} {item[1:]} {whole}" for sentence, item in zip(dataset.sentence_keys, items)]
            usable = {} if mean and not all(key in stored for key in keys) else stored
            self._outputs[cell] |= {place: usable[key] for place, key in enumerate(keys) if key in usable}
            gaps += [
                _Gap(cell, place, item, key, log, mean)
                for place, (item, key) in enumerate(zip(items, keys))
                if key not in usable
            ]
        found = sum(len(self._outputs[cell]) for cell in member.cells)
        self.reused += found
        self._advance(found)
        return gaps

    def _after_fit(self, job: Job, work: Work, model: bytes | None) -> None:
        self._cache.add_model(job.setup, model)
        self._queue_members(job, work, model)

    def _queue_members(self, job: Job, work: Work, model: bytes | None) -> None:
        source = model or job.teacher.training(job.needs)
        for member, gaps in work:
            prepared = tasks.Prepared(member.setup, source, member.setup.traits.batch_size)
            then, pool = partial(self._spread, job, prepared, gaps), self._pool_for(member.setup)
            self._ready.append(partial(self._submit, pool, then, gaps, tasks.prepare, member.setup, source))

    def _spread(
        self, job: Job, prepared: tasks.Prepared, gaps: Sequence[_Gap], message: bytes | None
    ) -> None:
        self._waiting.fitted(job)
        batch_size, source = prepared.batch_size, TrainingData() if message else prepared.source
        prepared = self._pool.share(prepared._replace(source=source, message=message))
        for _, members in groupby((gap for gap in gaps if gap.mean), lambda gap: gap.cell):
            whole = list(members)
            task = (tasks.compress_to_mean, prepared, [gap.item for gap in whole], whole[0].mean)
            self._submit(self._pool, partial(self._record_all, whole), whole, *task)
        gaps = [gap for gap in gaps if not gap.mean]
        even_share = math.ceil(len(gaps) / (self._pool.slots * _CHUNKS_PER_SLOT))
        # A batched system gets the same batches with any number of jobs.
        size = batch_size if batch_size > 1 else max(1, min(_LARGEST_CHUNK, even_share))
        for first in range(0, len(gaps), size):
            chunk = gaps[first : first + size]
            call: list[Any] = [tasks.compress, prepared, [gap.item for gap in chunk]]
            if self._pool.shares_memory:
                call.append(lambda index, output, chunk=chunk: self._record(chunk[index], output))
            self._submit(self._pool, partial(self._record_all, chunk), chunk, *call)

    def _fail(self, gaps: Sequence[_Gap], error: str) -> None:
        self._record_all(gaps, [Answer.failure(gap.item.sentence, error) for gap in gaps])

    def _record_all(self, gaps: Sequence[_Gap], outputs: Sequence[Answer]) -> None:
        for gap, output in zip(gaps, outputs, strict=True):
            if gap.place not in self._outputs[gap.cell]:
                self._record(gap, output)

    def _record(self, gap: _Gap, output: Answer) -> None:
        self._outputs[gap.cell][gap.place] = output
        if gap.log:
            gap.log.add(gap.key, output)
        self._advance(1)

    def _advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            progress.update("compressing", self._done, self._total)
