"""Where tasks run: on threads of this process, or on a Dask cluster."""

import logging
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from compsuite.core import progress
from compsuite.core.errors import CompsuiteError, describe
from compsuite.matrix.workers.process import end_run

_CONNECT_SECONDS = 10


class LocalPool(ThreadPoolExecutor):
    """`slots` threads, each of which drives one worker process."""

    def __init__(self, slots: int, run: str) -> None:
        super().__init__(slots, thread_name_prefix="compsuite")
        self.slots, self._run = slots, run

    def close(self) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        end_run(self._run)
        self.shutdown()
        progress.close()


class DaskPool:
    """The threads of a cluster's workers, each of which drives one worker process on its own machine."""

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

    def submit(self, function: Callable[..., Any], first: Any, /, **keywords: Any) -> Any:
        """Run a function on the cluster, and return its future. `first` may be the future of another call."""
        # Dask looks through every list in an argument for futures, but not into a partial.
        call = partial(function, **keywords)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if isinstance(first, self._future_type):
                return self._client.submit(call, first, pure=False)
            return self._client.submit(partial(call, first), pure=False)

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone, and its workers' processes with it
            if self._client.status == "running":
                self._client.run(end_run, self._run, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        self._client.close()


Pool = LocalPool | DaskPool
