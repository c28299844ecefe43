"""In a worker: its system's answers for sentences, and the problems behind them."""

import math
import pkgutil
import time
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from compsuite.core.answer import Answer
from compsuite.core.compressor import FAILURES, Compression, NoFeasibleProblemError, SolverFacts, facts_of
from compsuite.core.errors import CompsuiteError, StopRunError
from compsuite.core.spec import OF_BACKEND
from compsuite.matrix.workers import host
from compsuite.matrix.workers.messages import Item, Setup
from compsuite.matrix.workers.worker import explain
from compsuite.systems import catalogue
from compsuite.tokens.outputs import resolve

_CAUSES = {
    "timeout": "no solution within the time limit",
    "unsolved": "the back end found no solution",
    "error": "the system reported an error",
}


def compress(items: Sequence[Item], batch_size: int) -> Iterator[list[Answer]]:
    """Yield the answers batch by batch. An exception in a batch of several is left to the runner."""
    for first in range(0, len(items), batch_size):
        batch = items[first : first + batch_size]
        sentences, budgets = [item.sentence for item in batch], [item.budget for item in batch]
        results: Sequence[object]
        started = time.perf_counter()
        try:
            if batch[0].references:
                host.system.reveal(batch[0].references)
            if batch_size > 1:
                results = host.system.compress_batch(sentences, budgets)
            else:
                results = [host.system.compress(sentences[0], budgets[0])]
            seconds = (time.perf_counter() - started) / len(batch)
            answers = [_answer(item, result, seconds) for item, result in zip(batch, results, strict=True)]
        except BaseException as error:
            if batch_size > 1:
                raise
            answers = [_answer(batch[0], error, time.perf_counter() - started)]
        yield answers


def _answer(item: Item, result: object, seconds: float) -> Answer:
    sentence = item.sentence
    if isinstance(result, StopRunError):
        raise result
    if isinstance(result, BaseException):
        status = "timeout" if isinstance(result, TimeoutError) else "error"
        infeasible = result.infeasible if isinstance(result, NoFeasibleProblemError) else 0
        return Answer.failure(sentence, explain(result), seconds, status)._replace(
            facts=SolverFacts(infeasible=infeasible)
        )
    if isinstance(result, list | tuple) and all(isinstance(word, str) for word in result):
        result = " ".join(result)
    if isinstance(result, str):
        return Answer(resolve(result, sentence), seconds=seconds)
    if not isinstance(result, Compression):
        raise CompsuiteError(
            f"compress returned {type(result).__name__}; return compsuite.Compression(keep=...), or the text"
        )
    if result.status in FAILURES:
        answer = Answer.failure(sentence, _CAUSES[result.status], seconds, result.status)
    elif len(result.keep) != len(sentence):
        raise CompsuiteError(
            f"keep has {len(result.keep)} values for {len(sentence)} words; give one for each word"
        )
    else:
        found = (result.status, bool(result.relaxed), _plain(result.objective))
        answer = Answer(sentence.output(result.keep), *found, seconds=seconds)
        if item.keep_attention and result.attention is not None:
            answer = answer._replace(
                attention=[[round(float(w), 4) for w in row] for row in result.attention]
            )
    return answer._replace(facts=SolverFacts(**{name: _plain(v) for name, v in facts_of(result).items()}))


def _plain(value: Any) -> Any:
    """A fact as JSON can hold it. An infinite number is no fact."""
    if value is None:
        return None
    if isinstance(value, Real):
        return (
            None if not math.isfinite(value) else int(value) if isinstance(value, Integral) else float(value)
        )
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(_plain, value))
    return str(value)


def write_problem(item: Item, file: Path) -> Iterator[tuple[str, float | None, float | None]]:
    if item.references:
        host.system.reveal(item.references)
    # As a plain tuple, so that the runner need not import the solvers to read it.
    yield tuple(pkgutil.resolve_name(catalogue.PROBLEM_WRITER)(host.system, item.sentence, item.budget, file))


def false_claims(setup: Setup) -> Iterator[str | None]:
    """Yields None for each problem on which the back end says nothing false, and else what it said."""
    host.install(setup)
    options = {
        k.removeprefix(OF_BACKEND): v for k, v in setup.traits.options.items() if k.startswith(OF_BACKEND)
    }
    check = pkgutil.resolve_name(catalogue.CLAIM_CHECKER)
    yield from check(setup.traits.backends[0], setup.conditions.timeout, options)
