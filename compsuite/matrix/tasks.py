"""Units of work for a pool's threads. Each drives its thread's worker process, and survives its death."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.errors import CompsuiteError
from compsuite.matrix import operations
from compsuite.matrix.fingerprint import own_code
from compsuite.matrix.messages import Item, Output, Setup, Training, Traits
from compsuite.matrix.process import Worker, WorkerError, worker_for


class Prepared(NamedTuple):
    """What gives a worker a fitted system: the system itself as a message, or else the data to fit it on."""

    setup: Setup
    source: bytes | Training
    batch_size: int


def grace(timeout: float) -> float:
    """How long after a solver's own deadline its process is ended."""
    return 2 + timeout / 4


def _call(setup: Setup, function: Callable[..., Iterator], *arguments: Any) -> Any:
    if setup.conditions.code != own_code():
        raise CompsuiteError(
            "a Dask worker has another version of compsuite; install the same one everywhere"
        )
    try:
        [value] = worker_for(setup).stream(function, *arguments, patience=setup.conditions.fit_timeout)
    except WorkerError as error:
        advice = "; raise --fit-timeout if it needs longer" if error.kind == "timeout" else ""
        raise WorkerError(error.kind, error.message + advice) from None
    return value


def check_device(setup: Setup) -> None:
    _call(setup, operations.check_device, setup.conditions.device)


def inspect(setup: Setup) -> Traits:
    return _call(setup, operations.inspect, setup)


def prepare(setup: Setup, training: Training) -> bytes | None:
    worker = worker_for(setup)
    worker.holding = None
    message = _call(setup, operations.prepare, setup, training)
    worker.holding = setup.key
    return message


def train(setup: Setup, training: Training, folder: Path, about: dict[str, Any]) -> None:
    prepare(setup, training)
    _call(setup, operations.save, setup, folder, about)


def _holding(prepared: Prepared) -> Worker:
    """This thread's worker, with the fitted system in it."""
    setup, worker = prepared.setup, worker_for(prepared.setup)
    if worker.holding != setup.key:
        if isinstance(prepared.source, bytes):
            worker.holding = None
            _call(setup, operations.adopt, setup, prepared.source)
            worker.holding = setup.key
        else:
            prepare(setup, prepared.source)
    return worker


def compress(
    prepared: Prepared, items: Sequence[Item], on_output: Callable[[int, Output], None] | None = None
) -> list[Output]:
    """An output for every item. A sentence on which the system hangs or dies fails, and the rest go on."""
    outputs: list[Output] = []

    def record(new: Sequence[Output]) -> None:
        for output in new:
            if on_output:
                on_output(len(outputs), output)
            outputs.append(output)

    timeout, batch_size = prepared.setup.conditions.timeout, prepared.batch_size
    while rest := items[len(outputs) :]:
        try:
            worker = _holding(prepared)
        except WorkerError as error:
            record([Output.failure(item.sentence, f"could not be loaded: {error.message}") for item in rest])
            break
        started = time.perf_counter()
        try:
            for batch in worker.stream(
                operations.compress, rest, batch_size, patience=timeout + grace(timeout), lenient=False
            ):
                record(batch)
                started = time.perf_counter()
        except WorkerError as error:
            if batch_size == 1 and len(outputs) < len(items):
                status = "timeout" if error.kind == "timeout" else "error"
                seconds = time.perf_counter() - started
                record([Output.failure(items[len(outputs)].sentence, error.message, seconds, status)])
            # After a failed batch, going one by one finds the sentence that is to blame.
            batch_size = 1
    return outputs
