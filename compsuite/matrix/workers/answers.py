"""In a worker: its system's answers for sentences, and the problems behind them."""

import math
import pkgutil
import time
from collections.abc import Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

from compsuite.core.answer import Answer
from compsuite.core.compressor import (
    FACTS,
    FAILURES,
    Compression,
    Compressor,
    NoFeasibleProblemError,
    SolverFacts,
)
from compsuite.core.errors import CompsuiteError, StopRunError
from compsuite.core.spec import OF_BACKEND
from compsuite.matrix.workers.messages import Item, Traits
from compsuite.matrix.workers.worker import explain
from compsuite.systems import catalogue
from compsuite.tokens.outputs import resolve

_CAUSES = {
    "timeout": "no solution within the time limit",
    "unsolved": "the back end found no solution",
    "error": "the system reported an error",
}


def compress(compressor: Compressor, items: Sequence[Item], batch_size: int) -> Iterator[list[Answer]]:
    """Yield the answers batch by batch. An exception in a batch of several is raised, for the runner to retry."""
    for first in range(0, len(items), batch_size):
        batch = items[first : first + batch_size]
        sentences, budgets = [item.sentence for item in batch], [item.budget for item in batch]
        results: Sequence[object]
        started = time.perf_counter()
        try:
            if batch[0].references:
                compressor.reveal(batch[0].references)
            if batch_size > 1:
                results = compressor.compress_batch(sentences, budgets)
            else:
                results = [compressor.compress(sentences[0], budgets[0])]
            seconds = (time.perf_counter() - started) / len(batch)
            answers = [_answer(item, result, seconds) for item, result in zip(batch, results, strict=True)]
        except BaseException as error:
            if batch_size > 1:
                raise
            answers = [_answer(batch[0], error, time.perf_counter() - started)]
        yield answers


def decode_scores(scorer: Any, items: Sequence[Item], batch_size: int) -> Iterator[list[Answer]]:
    """Score each sentence once, and decode each item. An answer's time has its sentence's share of the scoring."""
    sentences = list({id(item.sentence): item.sentence for item in items}.values())
    started, scores = time.perf_counter(), dict[int, Any]()
    for batch in (sentences[first : first + batch_size] for first in range(0, len(sentences), batch_size)):
        scores.update(zip(map(id, batch), scorer.scores(batch), strict=True))
        yield []
    per_token = (time.perf_counter() - started) / sum(map(len, sentences))
    for item in items:
        started = time.perf_counter() - per_token * len(item.sentence)
        try:
            result = scorer.decode(scores[id(item.sentence)], item.sentence, item.budget)
        except Exception as error:
            result = error
        yield [_answer(item, result, time.perf_counter() - started)]


def _answer(item: Item, result: object, seconds: float) -> Answer:
    sentence = item.sentence
    if isinstance(result, StopRunError):
        raise result
    if isinstance(result, BaseException):
        status = "timeout" if isinstance(result, TimeoutError) else "error"
        facts = SolverFacts(infeasible=result.infeasible if isinstance(result, NoFeasibleProblemError) else 0)
        return Answer.failure(sentence, explain(result), seconds, status)._replace(facts=facts)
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
    return answer._replace(facts=SolverFacts(**{name: _plain(getattr(result, name)) for name in FACTS}))


def _plain(value: Any) -> Any:
    """The value in types that JSON can hold, with None for a number that is not finite."""
    if isinstance(value, str | None):
        return value
    if isinstance(value, Sequence) or getattr(value, "ndim", 0) > 0:
        return list(map(_plain, value))
    return (int if isinstance(value, Integral) else float)(value) if math.isfinite(value) else None


def stated_problem(compressor: Compressor, item: Item) -> Iterator[Any]:
    if item.references:
        compressor.reveal(item.references)
    yield pkgutil.resolve_name(catalogue.PROBLEM_STATER)(compressor, item.sentence, item.budget)


def write_problem(
    compressor: Compressor, item: Item, file: Path
) -> Iterator[tuple[str, float | None, float | None]]:
    if item.references:
        compressor.reveal(item.references)
    # As a plain tuple, so that the runner need not import the solvers to read it.
    yield tuple(pkgutil.resolve_name(catalogue.PROBLEM_WRITER)(compressor, item.sentence, item.budget, file))


def false_claims(compressor: Compressor, traits: Traits) -> Iterator[str | None]:
    """For each trial problem, yield the back end's false claim, or None if it made none."""
    options = {k.removeprefix(OF_BACKEND): v for k, v in traits.options.items() if k.startswith(OF_BACKEND)}
    yield from pkgutil.resolve_name(catalogue.CLAIM_CHECKER)(traits.backends[0], compressor.timeout, options)
