"""Running jobs on a pool. A job is a generator that yields each future it waits for, so one thread runs many."""

import math
import queue
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from compsuite.core import progress
from compsuite.core.answer import Answer
from compsuite.core.errors import CompsuiteError, StopRunError, describe
from compsuite.matrix.cache import SystemAnswers, read_model, write_model
from compsuite.matrix.plan import Job
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.building import fit
from compsuite.matrix.workers.messages import Conditions, Item, System, WorkerError
from compsuite.matrix.workers.pools import DaskPool, LocalPool, Pool
from compsuite.results.claims import split_backend
from compsuite.results.run import RowSeed
from compsuite.systems.models import ModelArchive
from compsuite.tokens.parsing import Parse, ParserBatch

_CHUNKS_PER_SLOT, _LARGEST_CHUNK, _LARGEST_SCORED_CHUNK = 8, 200, 4096


class Dispatcher:
    """Runs jobs on the pools, and collects their answers.

    `reused` counts the outputs from the cache. `refused` has the reason wherever a system refused its input.
    """

    def __init__(self, local: LocalPool, pool: Pool) -> None:
        self._local, self._pool, self._lock = local, pool, threading.Lock()
        self._total = self._done = self.reused = 0
        self._answers: dict[RowSeed, list[Answer]] = {}
        self.refused: dict[RowSeed, str] = {}

    def run(self, jobs: Sequence[Job]) -> dict[RowSeed, list[Answer]]:
        """Run the jobs in order. No more are under way than there are slots, so few models are in memory at once."""
        self._total = sum(
            len(d.examples) for job in jobs for own in job.systems.values() for d in own.values()
        )
        names = {system.name for job in jobs for system in job.systems}
        methods = Counter(split_backend(name)[0] for name in names)
        # Where back ends are compared, a cached time might be from another day and another load.
        afresh = {name for name in names if methods[split_backend(name)[0]] > 1}
        waiting, woken, running = deque(jobs), queue.SimpleQueue[Iterator[Future]](), 0
        while waiting or running:
            if waiting and running < self._pool.slots:
                steps, running = self._run_job(waiting.popleft(), afresh), running + 1
            else:
                steps = woken.get()
            if (future := next(steps, None)) is None:
                running -= 1
            else:
                future.add_done_callback(lambda _, steps=steps: woken.put(steps))  # type: ignore[misc]
        return self._answers

    def _run_job(self, job: Job, afresh: Collection[str]) -> Iterator[Future]:
        """Take what the cache has, fit or load the model if anything is missing, and decode the rest."""
        members = [
            SystemAnswers(system, cells, system.name in afresh) for system, cells in job.systems.items()
        ]
        for member in members:
            keys = list(chain(*member.keys.values()))
            self.reused += sum(key in member.found for key in keys)
            self._advance(len(keys) - len(member.missing))
        if unfinished := [member for member in members if member.missing]:
            yield from fit_or_load(job, self._pool_for(job.learner or unfinished[0].system))
        for member, keys, future in [task for each in unfinished for task in self._decode(job, each)]:
            yield future
            try:
                answers = _result(future)
            except WorkerError as error:
                if error.kind == "bad input":
                    self.refused |= dict.fromkeys(member.keys, error.message)
                cause = f"could not be fitted or loaded: {error.message}"
                answers = [Answer.failure(member.missing[key].sentence, cause) for key in keys]
            for place, answer in enumerate(answers):
                self._record(member, keys, place, answer)
        for member in members:
            self._answers |= {cell: [member.found[key] for key in keys] for cell, keys in member.keys.items()}
        job.model = None

    def _decode(self, job: Job, member: SystemAnswers) -> Iterator[tuple[SystemAnswers, list[str], Future]]:
        system, pool = job.prepared(member.system), self._pool_for(member.system)
        chunks = _chunks(system, member.missing, pool.slots)
        if isinstance(pool, DaskPool):
            saved = system.traits.saved_model
            # Sent once. Unlike scattered data, a result can be made again after the worker that held it dies.
            system = pool.submit(copy, replace(system, model=ModelArchive.read(saved)) if saved else system)
        for keys in chunks:
            items = [member.missing[key] for key in keys]
            on_answer = None if isinstance(pool, DaskPool) else partial(self._record, member, keys)
            yield member, keys, pool.submit(tasks.compress, system, items=items, on_answer=on_answer)

    def _pool_for(self, system: System) -> Pool:
        """The pool for a system. One that reads the user's files runs here, since a cluster may lack them."""
        return self._local if system.traits.files else self._pool

    def _record(self, member: SystemAnswers, keys: Sequence[str], place: int, answer: Answer) -> None:
        if keys[place] not in member.found:
            member.add(keys[place], answer)
            self._advance(1)

    def _advance(self, count: int) -> None:
        with self._lock:
            self._done += count
            progress.update("compressing", self._done, self._total)


def _chunks(system: System, items: Mapping[str, Item], slots: int) -> list[list[str]]:
    """Divide the items' keys among tasks, a sentence's together. Batches are the same with any number of slots."""
    if any(system.training):  # what it learns and cannot save stays in one worker
        return [list(items)]
    together, size = defaultdict(list), system.traits.batch_size
    for key, item in items.items():
        together[id(item.sentence)].append(key)
    groups = list(together.values())
    if size == 1:
        size = min(_LARGEST_CHUNK, math.ceil(len(groups) / (slots * _CHUNKS_PER_SLOT)))
    size = min(size, math.ceil(_LARGEST_SCORED_CHUNK / max(map(len, groups))))
    return [list(chain(*groups[first : first + size])) for first in range(0, len(groups), size)]


def fit_or_load(job: Job, pool: Pool) -> Iterator[Future]:
    """Give the job its learner's model, or else the error that fitting it met."""
    job.model = read_model(job.learner) if job.learner else None
    if job.learner and not job.model:
        yield (future := pool.submit(tasks.call, job.prepared(job.learner), function=fit))
        try:
            job.model = _result(future)
            write_model(job.learner, job.model)
        except WorkerError as error:
            job.error = error


def parse_in_workers(conditions: Conditions, pool: Pool, batches: list[ParserBatch]) -> Iterator[list[Parse]]:
    """Yield each batch's parses. All are queued at once, so every slot takes some as soon as it is free."""
    system = System(conditions, "the parser")
    for future in [pool.submit(tasks.parse, system, batch=each) for each in batches]:
        try:
            yield _result(future)
        except WorkerError as error:
            cause = error.message if error.kind == "bad input" else f"the parser failed: {error.message}"
            raise CompsuiteError(cause) from None


def _result(future: Future) -> Any:
    """A task's result. A fault of the cluster's own is raised as one of ours."""
    try:
        return future.result()
    except CancelledError as error:
        raise StopRunError("the Dask scheduler was lost; run the same command again to resume") from error
    except (WorkerError, CompsuiteError):
        raise
    except Exception as error:
        if isinstance(future, Future):  # Dask's futures are of another class
            raise
        raise WorkerError("error", f"the cluster could not run it: {describe(error)}") from error
