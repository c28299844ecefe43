"""Running jobs on a pool: look in the cache, fit if anything is missing, then compress in chunks."""

from __future__ import annotations

import math
import queue
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any, NamedTuple

from compsuite.core import progress
from compsuite.core.answer import Answer
from compsuite.core.errors import CompsuiteError, StopRunError, describe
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
    """An output that the cache does not have. It fills a place in each cell that gives its sentence the same limits."""

    places: list[tuple[Cell, int]]
    item: Item
    key: str
    log: AnswerLog | None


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
                if error.kind == "bad input":
                    self.refused |= {cell: error.message for gap in gaps for cell, _ in gap.places}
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
        gaps: dict[str, _Gap] = {}
        for cell, dataset in member.cells.items():
            items = member.system.items(
                cell.corpus, cell.budget, dataset.examples, dataset.limits(cell.budget)
            )
            for place, (sentence, item) in enumerate(zip(dataset.sentence_keys, items)):
                if (key := f"{sentence} {item[1:]}") in stored:
                    self._outputs[cell][place] = stored[key]
                else:
                    gaps.setdefault(key, _Gap([], item, key, log)).places.append((cell, place))
        found = sum(len(self._outputs[cell]) for cell in member.cells)
        self.reused += found
        self._advance(found)
        return list(gaps.values())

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
            cell, place = gap.places[0]
            if place not in self._outputs[cell]:
                self._record(gap, output)

    def _record(self, gap: _Gap, output: Answer) -> None:
        for cell, place in gap.places:
            self._outputs[cell][place] = output
        if gap.log:
            gap.log.add(gap.key, output)
        self._advance(len(gap.places))

    def _advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            progress.update("compressing", self._done, self._total)
