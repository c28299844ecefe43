"""The runner's handle on a worker process, and the worker that each thread owns."""

from __future__ import annotations

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import IO, Any

import psutil

from compsuite.core import progress
from compsuite.core.cache import cache_root
from compsuite.core.errors import CompsuiteError, StopRunError
from compsuite.matrix.workers.keeper import kill_descendants
from compsuite.matrix.workers.messages import Setup, systems_code

_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from compsuite.matrix.workers.{} import main; main()"
# Outputs must not depend on the number of jobs, or on which worker gets a sentence.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


class WorkerError(Exception):
    """A request that failed. `kind` is "error", "bad input" or "timeout"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message


class Worker:
    """A separate interpreter. `holding` is the key of the fitted system in it."""

    def __init__(self, setup: Setup, number: int) -> None:
        self.setup, self.number = setup, number
        self.holding: str | None = None
        if setup.conditions.code != systems_code():
            raise CompsuiteError(
                "compsuite changed during the run, or a Dask worker has another version; "
                "install the same one everywhere, and run again"
            )
        path = json.dumps(list(map(str, sys.path)))
        modules = ["keeper", "worker"] if os.name == "posix" else ["worker"]
        # torch would keep compiled code in the worker's temporary folder, which goes with the worker.
        compiled = (
            {"TORCHINDUCTOR_CACHE_DIR": str(cache_root() / "compiled")} if setup.conditions.use_cache else {}
        )
        self._process = subprocess.Popen(
            [
                word
                for module in modules
                for word in (sys.executable, "-P", "-c", _START.format(module), path)
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=ENVIRONMENT | compiled | dict(os.environ) | {"COMPSUITE_WORKER": str(number)},
            start_new_session=True,
        )
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        with stream, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(stream))
        self._replies.put(("died", None))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def stream(
        self, function: Callable[..., Iterator], *arguments: Any, patience: float, lenient: bool = True
    ) -> Iterator:
        """What `function` yields in the worker, which is ended if it is silent for `patience` seconds.

        If `lenient`, a report of progress counts as a sign of life.
        """
        assert self._process.stdin
        with suppress(OSError, ValueError):  # a dead worker is noticed below
            pickle.dump((function, arguments), self._process.stdin)
            self._process.stdin.flush()
        bars = set()
        deadline = time.monotonic() + patience
        try:
            while (reply := self._receive(deadline, patience))[0] != "done":
                kind, value = reply
                if kind == "progress":
                    bars.add(label := f"{self.setup.system}: {value[0]}")
                    progress.update(label, *value[1:])
                elif kind == "stop":
                    raise StopRunError(f"{self.setup.system}: {value}")
                elif kind == "value":
                    yield value
                else:
                    raise WorkerError(kind, value)
                if lenient or kind == "value" or (kind == "progress" and value[0] == progress.WAITING):
                    deadline = time.monotonic() + patience
        finally:
            for label in bars:
                progress.update(label, 1, 1)

    def _receive(self, deadline: float, patience: float) -> tuple[str, Any]:
        try:
            reply = self._replies.get(timeout=max(0.0, deadline - time.monotonic()))
        except queue.Empty:
            self.stop()
            raise WorkerError("timeout", f"no answer in {patience:g} s, so its process was ended") from None
        if reply[0] == "died":
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2)
            self.stop()
            code = self._process.returncode
            cause = signal.strsignal(code - 128) if 128 < code < 160 else f"exit code {code}"
            raise WorkerError("error", f"its process ended ({cause})")
        return reply

    def stop(self) -> None:
        """End the worker and all that it started."""
        if self.alive and os.name != "posix":
            kill_descendants(psutil.Process(self._process.pid))
        self._process.terminate()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()


_workers: dict[int, Worker] = {}
_ended_runs: set[str] = set()
_lock = threading.Lock()


def worker_for(setup: Setup) -> Worker:
    """This thread's worker. Built-in systems share one; a plug-in gets a process that nothing else has used."""
    thread = threading.get_ident()
    with _lock:
        if setup.conditions.id in _ended_runs:
            raise CancelledError
        if (worker := _workers.get(thread)) is not None:
            last = worker.setup
            same = (last.system, last.key, len(last.parcels)) == (setup.system, setup.key, len(setup.parcels))
            if (
                worker.alive
                and last.conditions == setup.conditions
                and (same or not (last.parcels or setup.parcels))
            ):
                worker.setup = setup
                return worker
            worker.stop()
        taken = {other.number for key, other in _workers.items() if key != thread}
        worker = _workers[thread] = Worker(setup, min(set(range(len(taken) + 1)) - taken))
    return worker


def end_run(run: str) -> None:
    """Stop a run's workers, and let it start no more."""
    with _lock:
        _ended_runs.add(run)
        for thread, worker in list(_workers.items()):
            if worker.setup.conditions.id == run:
                _workers.pop(thread).stop()
