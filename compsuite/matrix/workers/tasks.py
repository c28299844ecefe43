"""Units of work for a pool's threads. Each drives its thread's worker process, and survives its death."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.core.answer import Answer
from compsuite.matrix.workers import answers, host, traits
from compsuite.matrix.workers.messages import Item, Setup, TrainingData, Traits
from compsuite.matrix.workers.process import Worker, WorkerError, worker_for

_SECONDS_TO_WRITE, _SECONDS_TO_COMPILE = 300, 60


class Prepared(NamedTuple):
    """What gives a worker a fitted system: the system itself as a message, or else its `source`."""

    setup: Setup
    source: bytes | TrainingData
    """A saved model's archive, or the data to fit on."""
    batch_size: int = 1
    message: bytes | None = None


def grace(timeout: float) -> float:
    """How long after a solver's own deadline its process is ended."""
    return 2 + timeout / 4


def _call(setup: Setup, function: Callable[..., Iterator], *arguments: Any) -> Any:
    try:
        [value] = worker_for(setup).stream(function, *arguments, patience=setup.conditions.fit_timeout)
    except WorkerError as error:
        advice = "; raise --fit-timeout if it needs longer" if error.kind == "timeout" else ""
        raise WorkerError(error.kind, error.message + advice) from None
    return value


def describe_device(setup: Setup) -> str:
    return _call(setup, host.describe_device, setup.conditions.device)


def inspect(setup: Setup) -> Traits:
    return _call(setup, traits.inspect, setup)


def fit(setup: Setup, data: TrainingData) -> bytes | None:
    """The saved model's archive, if there can be one."""
    return _call(setup, host.fit, setup, data)


def prepare(setup: Setup, source: bytes | TrainingData) -> bytes | None:
    """The fitted system as a message for other workers, if there can be one."""
    worker = worker_for(setup)
    worker.holding = None
    message = _call(setup, host.prepare, setup, source)
    worker.holding = setup.key
    return message


def save(setup: Setup, source: bytes | TrainingData, folder: Path, about: dict[str, Any]) -> None:
    prepare(setup, source)
    _call(setup, host.save, setup, folder, about)


def _holding(prepared: Prepared) -> Worker:
    """This thread's worker, with the fitted system in it."""
    setup, worker = prepared.setup, worker_for(prepared.setup)
    if worker.holding != setup.key:
        if prepared.message:
            worker.holding = None
            _call(setup, host.adopt, setup, prepared.message)
            worker.holding = setup.key
        else:
            prepare(setup, prepared.source)
    return worker


def compress(
    prepared: Prepared, items: Sequence[Item], on_output: Callable[[int, Answer], None] | None = None
) -> list[Answer]:
    """An output for every item. A sentence on which the system hangs or dies fails, and the rest go on."""
    outputs: list[Answer] = []

    def record(new: Sequence[Answer]) -> None:
        for output in new:
            if on_output:
                on_output(len(outputs), output)
            outputs.append(output)

    timeout, batch_size = prepared.setup.conditions.timeout, prepared.batch_size
    while rest := items[len(outputs) :]:
        try:
            worker = _holding(prepared)
        except WorkerError as error:
            record([Answer.failure(item.sentence, f"could not be loaded: {error.message}") for item in rest])
            break
        started = time.perf_counter()
        try:
            for batch in worker.stream(
                answers.compress, rest, batch_size, patience=timeout + grace(timeout), lenient=False
            ):
                record(batch)
                started = time.perf_counter()
        except WorkerError as error:
            if batch_size == 1 and len(outputs) < len(items):
                status = "timeout" if error.kind == "timeout" else "error"
                seconds = time.perf_counter() - started
                record([Answer.failure(items[len(outputs)].sentence, error.message, seconds, status)])
            # After a failed batch, going one by one finds the sentence that is to blame.
            batch_size = 1
    return outputs


class Exported(NamedTuple):
    """`error` says why there is no file, if there is none."""

    status: str
    objective: float | None = None
    file_optimum: float | None = None
    error: str | None = None


def write_problem(prepared: Prepared, item: Item, file: Path) -> Exported:
    patience = _SECONDS_TO_WRITE + prepared.setup.conditions.timeout
    try:
        [found] = _holding(prepared).stream(answers.write_problem, item, file, patience=patience)
    except WorkerError as error:
        return Exported("timeout" if error.kind == "timeout" else "error", error=error.message)
    return Exported(*found)


def false_claim(setup: Setup) -> str | None:
    """The first that the system's back end makes."""
    patience = _SECONDS_TO_COMPILE + setup.conditions.timeout
    return next(
        filter(None, list(worker_for(setup).stream(answers.false_claims, setup, patience=patience))), None
    )
