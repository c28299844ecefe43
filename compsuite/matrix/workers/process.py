"""The runner's handle on a worker process, and the worker that each thread owns."""

from __future__ import annotations

import json
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import IO, Any, Literal

import psutil

from compsuite.core import progress
from compsuite.core.cache import cache_root
from compsuite.core.errors import CompsuiteError, StopRunError
from compsuite.matrix.workers import building
from compsuite.matrix.workers.keeper import kill_descendants
from compsuite.matrix.workers.messages import System, WorkerError, systems_code

_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from compsuite.matrix.workers.{} import main; main()"
_HAS_KEEPER = os.name == "posix"
RequestKind = Literal["call", "start", "stream"]
"""A "call" sends back its function's value. A "start" keeps that as the compressor, which each "stream" gets."""


class Worker:
    """A separate interpreter with a temporary folder of its own. `is_ready` says that it holds `system`, fitted."""

    def __init__(self, system: System, number: int) -> None:
        self.system, self.number, self.is_ready = system, number, False
        if system.conditions.code != systems_code():
            raise CompsuiteError(
                "compsuite changed during the run, or a Dask worker has another version; "
                "install the same one everywhere, and run again"
            )
        self._scratch, path = tempfile.mkdtemp(prefix="compsuite-"), json.dumps(list(map(str, sys.path)))
        command = [sys.executable, "-P", "-c", _START.format("worker"), path]
        keeper = [sys.executable, "-P", "-c", _START.format("keeper"), path, self._scratch]
        own = {"COMPSUITE_WORKER": str(number), "TMPDIR": self._scratch}
        environment = os.environ | system.conditions.environment | own
        if system.conditions.use_cache:  # torch would keep compiled code in the temporary folder
            environment.setdefault("TORCHINDUCTOR_CACHE_DIR", str(cache_root() / "compiled"))
        self._process = subprocess.Popen(
            keeper + command if _HAS_KEEPER else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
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

    def call(self, kind: RequestKind, function: Callable[[System], Any]) -> list[Any]:
        try:
            return list(
                self.request(kind, function, self.system, patience=self.system.conditions.fit_timeout)
            )
        except WorkerError as error:
            advice = "; raise --fit-timeout if it needs longer" if error.kind == "timeout" else ""
            raise WorkerError(error.kind, error.message + advice) from None

    def request(
        self, kind: RequestKind, function: Callable, *arguments: Any, patience: float, lenient: bool = True
    ) -> Iterator:
        """Run a function in the worker, and yield its values. The worker is ended after `patience` silent seconds.

        If `lenient`, a report of progress counts as a sign of life.
        """
        assert self._process.stdin
        with suppress(OSError, ValueError):  # a dead worker is noticed below
            pickle.dump((kind, function, arguments), self._process.stdin)
            self._process.stdin.flush()
        bars = set()
        deadline = time.monotonic() + patience
        try:
            while (reply := self._receive(deadline, patience))[0] != "done":
                sent, value = reply
                if sent == "progress":
                    bars.add(label := f"{self.system.name}: {value[0]}")
                    progress.update(label, *value[1:])
                elif sent == "stop":
                    raise _refusals.setdefault(
                        self.system.conditions.id, StopRunError(f"{self.system.name}: {value}")
                    )
                elif sent == "value":
                    yield value
                else:
                    raise WorkerError(sent, value)
                if lenient or sent == "value" or (sent == "progress" and value[0] == progress.WAITING):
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
        if self.alive and not _HAS_KEEPER:
            kill_descendants(psutil.Process(self._process.pid))
        self._process.terminate()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


_workers: dict[int, Worker] = {}
_refusals: dict[object, Exception] = {}
"""The error for any further task, by the id of a run that has ended or the identity of a system that cannot start."""
_lock = threading.Lock()


def _identity(system: System) -> tuple:
    return system.conditions.id, system.name, system.key, len(system.parcels)


def worker_for(system: System) -> Worker:
    """This thread's worker. Built-in systems share one; a plug-in gets a process that nothing else has used."""
    thread, run = threading.get_ident(), system.conditions.id
    with _lock:
        if error := system.error or _refusals.get(run) or _refusals.get(_identity(system)):
            raise error
        if (worker := _workers.get(thread)) is not None:
            is_same = _identity(worker.system) == _identity(system)
            can_share = worker.system.conditions.id == run and not (worker.system.parcels or system.parcels)
            if worker.alive and (is_same or can_share):
                worker.system, worker.is_ready = system, worker.is_ready and is_same
                return worker
            worker.stop()
        taken = {other.number for key, other in _workers.items() if key != thread}
        worker = _workers[thread] = Worker(system, min(set(range(len(taken) + 1)) - taken))
    return worker


def worker_with(system: System) -> Worker:
    """This thread's worker, with the system fitted or loaded in it."""
    if not (worker := worker_for(system)).is_ready:
        try:
            worker.call("start", building.start)
        except WorkerError as error:
            _refusals[_identity(system)] = WorkerError(error.kind, error.message)
            raise
        worker.is_ready = True
    return worker


def end_run(run: str) -> None:
    """Stop a run's workers, and let it start no more."""
    with _lock:
        _refusals[run] = CancelledError()
        for thread, worker in list(_workers.items()):
            if worker.system.conditions.id == run:
                _workers.pop(thread).stop()
