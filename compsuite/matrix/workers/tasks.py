"""Units of work for a pool's threads. Each drives its thread's worker process, and survives its death."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from compsuite.core.answer import Answer
from compsuite.matrix.workers import answers
from compsuite.matrix.workers.messages import Item, System, WorkerError
from compsuite.matrix.workers.process import worker_for, worker_with
from compsuite.tokens.parsing import Parse, ParserBatch

_SECONDS_TO_PARSE = 3600


def call(system: System, function: Callable[[System], Any]) -> Any:
    """Call `function` with the system in a worker, under the time limit of a fit."""
    return worker_for(system).call("call", function)[0]


def parse(system: System, batch: ParserBatch) -> list[Parse]:
    [parses] = worker_for(system).request("call", ParserBatch.parse, batch, patience=_SECONDS_TO_PARSE)
    return parses


def ask(system: System, patience: float, function: Callable[..., Iterator], *arguments: Any) -> list[Any]:
    """Call `function` with the fitted or loaded compressor in a worker, and return all that it yields."""
    return list(worker_with(system).request("stream", function, *arguments, patience=patience))


def compress(
    system: System, items: Sequence[Item], on_answer: Callable[[int, Answer], None] | None = None
) -> list[Answer]:
    """An answer for every item. A sentence on which the system hangs or dies fails, and the rest go on."""
    conflicts = [item.budget.conflict(item.sentence) for item in items]
    possible = [place for place, conflict in enumerate(conflicts) if not conflict]
    found = {place: Answer.failure(items[place].sentence, why) for place, why in enumerate(conflicts) if why}
    given = _answers(system, [items[place] for place in possible], system.traits.batch_size)
    for answer, place in zip(given, possible):
        if on_answer:
            on_answer(place, answer)
        found[place] = answer
    return [found[place] for place in range(len(items))]


def _answers(system: System, items: Sequence[Item], batch_size: int) -> Iterator[Answer]:
    # A solver has some time after its own deadline before its process is ended.
    patience, done = 2 + 1.25 * system.conditions.timeout, 0
    function = answers.decode_scores if system.traits.scores_once and batch_size > 1 else answers.compress
    while rest := items[done:]:
        worker, started = worker_with(system), time.perf_counter()
        try:
            for batch in worker.request(
                "stream", function, rest, batch_size, patience=patience, lenient=False
            ):
                yield from batch
                started, done = time.perf_counter(), done + len(batch)
        except WorkerError as error:
            if batch_size > 1:  # going one by one finds the sentence that is to blame
                yield from _answers(system, items[done : done + batch_size], 1)
            elif done < len(items):
                status = "timeout" if error.kind == "timeout" else "error"
                yield Answer.failure(
                    items[done].sentence, error.message, time.perf_counter() - started, status
                )
            done += batch_size
