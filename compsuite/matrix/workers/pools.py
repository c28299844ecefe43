"""Where tasks run: on threads of this process, or on a Dask cluster."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from compsuite.core import progress
from compsuite.core.errors import CompsuiteError, StopRunError, describe
from compsuite.matrix.workers.process import end_run

T = TypeVar("T")
_CONNECT_SECONDS = 10


class LocalPool:
    """`jobs` threads, each of which drives one worker process."""

    shares_memory = True

    def __init__(self, jobs: int, run: str) -> None:
        self._jobs, self._run = jobs, run
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="compsuite")
        self._stopped: StopRunError | None = None

    @property
    def slots(self) -> int:
        return self._jobs

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A future with `result` and `add_done_callback`."""
        return self._threads.submit(self._unless_stopped, function, *arguments)

    def _unless_stopped(self, function: Callable[..., T], *arguments: Any) -> T:
        """A thread takes its next task at once, before the run can be ended."""
        if self._stopped:
            raise self._stopped
        try:
            return function(*arguments)
        except StopRunError as error:
            self._stopped = error
            raise

    def share(self, value: Any) -> Any:
        """What to pass to `submit` for a large value that many tasks use."""
        return value

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        end_run(self._run)
        self._threads.shutdown()
        progress.close()


class _Box:
    """Hides a value from Dask, which would otherwise look through every list in it for futures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unbox_and_call(function: Callable[..., T], *boxes: _Box) -> T:
    return function(*(box.value for box in boxes))


def _identity(box: _Box) -> _Box:
    return box


class DaskPool:
    """The threads of a cluster's workers, each of which drives one worker process on its own machine."""

    shares_memory = False

    def __init__(self, address: str, run: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise CompsuiteError(
                '--scheduler needs Dask; in the checkout, run `pip install ".[dask]"`'
            ) from error
        self._run, self._future_type = run, distributed.Future
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CompsuiteError(
                f"no Dask scheduler answers at {address} ({describe(error)}); start one with `dask scheduler`"
            ) from error
        self.slots = max(2, sum(self._client.nthreads().values()))
        if not self._client.nthreads():
            logging.getLogger("compsuite").warning("waiting for a Dask worker to join %s", address)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        boxes = [each if isinstance(each, self._future_type) else _Box(each) for each in arguments]
        return self._submit(_unbox_and_call, function, *boxes)

    def share(self, value: Any) -> Any:
        # Unlike scattered data, a task's result can be made again after the worker that held it dies.
        return self._submit(_identity, _Box(value))

    def _submit(self, *call: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(*call, pure=False)

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone, and its workers' processes with it
            if self._client.status == "running":
                self._client.run(end_run, self._run, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        self._client.close()


Pool = LocalPool | DaskPool


@contextmanager
def open_pools(run: str, jobs: int = 1, scheduler: str | None = None) -> Iterator[tuple[LocalPool, Pool]]:
    """A pool on this machine, and the one for the matrix: the same, unless there is a scheduler."""
    cluster = DaskPool(scheduler, run) if scheduler else None
    local = LocalPool(jobs, run)
    try:
        yield local, cluster or local
    finally:
        local.close()
        if cluster:
            cluster.close()
