"""The order in which jobs start."""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable

from compsuite.matrix.plan import Job


def _row(job: Job) -> Hashable:
    """What the seeds of one system on one corpus have in common."""
    return job.setup.system, job.teacher.label, job.needs


class Backlog:
    """First seeds go first, so that an interrupted run has the most rows.

    The other seeds follow with the slowest to fit in front, so that a run does not end with one long fit
    beside idle slots. A system with no finished fit counts as the slowest.
    """

    def __init__(self, jobs: Iterable[Job], clock: Callable[[], float] = time.monotonic) -> None:
        rows: dict[Hashable, deque[Job]] = {}
        for job in jobs:
            rows.setdefault(_row(job), deque()).append(job)
        self._first = deque(seeds.popleft() for seeds in rows.values())
        self._later = {row: seeds for row, seeds in rows.items() if seeds}
        self._clock = clock
        self._started: dict[int, float] = {}
        self._seconds: dict[Hashable, float] = {}

    def __bool__(self) -> bool:
        return bool(self._first or self._later)

    def take(self) -> Job:
        if self._first:
            job = self._first.popleft()
        else:
            row = max(self._later, key=lambda row: self._seconds.get(row, math.inf))
            job = self._later[row].popleft()
            if not self._later[row]:
                del self._later[row]
        self._started[id(job)] = self._clock()
        return job

    def fitted(self, job: Job) -> None:
        """Note that a job's fit has ended. The first to end stands for all seeds of its system."""
        self._seconds.setdefault(_row(job), self._clock() - self._started[id(job)])
