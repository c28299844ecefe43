"""Every metric's name, formula and direction."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, get_args

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.merit import OF_SOLVERS, Best
from compsuite.core.sentence import Mask, Sentence
from compsuite.metrics import ngrams, rouge
from compsuite.systems import catalogue, registry

F = TypeVar("F", bound=Callable[..., Any])
Words = tuple[str, ...]
DUC_CHARACTERS = 75


@dataclass(frozen=True)
class Pair:
    """An output and one reference, as words and as masks over the source.

    `output_mask` is None for an output that is not a deletion of its source, and `reference_mask` where the
    references are any text. `output_text` and `reference_text` are the two as they are printed.
    """

    source: Sentence
    output: tuple[str, ...]
    reference: tuple[str, ...]
    output_mask: Mask | None
    reference_mask: Mask | None
    seconds: float | None = None
    ascii_rouge: bool = False
    output_text: str = ""
    reference_text: str = ""


@dataclass(frozen=True)
class Metric:
    """`score` gives None where the metric is undefined. With `weight`, the mean over sentences is weighted.

    A `batched` one takes a list of pairs, and gives a list. An `opt_in` one is computed only when it is named.
    """

    score: Callable[..., Any]
    summary: str
    best: Best = "high"
    weight: Callable[[Pair], float] | None = None
    batched: bool = False
    opt_in: bool = False
    model: str | None = None
    needs_mask: bool = False


def _ngram_f1(pair: Pair, n: int, once: bool) -> float:
    return 100 * ngrams.ngram_f1(pair.output, pair.reference, n, once=once)


def _token_f1(pair: Pair) -> float | None:
    return (
        None
        if pair.output_mask is None or pair.reference_mask is None
        else 100 * ngrams.positional_f1(pair.output_mask, pair.reference_mask)
    )


def _whole(pair: Pair) -> tuple[Words, Words]:
    """A reference that is text is read as it was written, as the papers' scripts do: "don't" is not "do n't"."""
    if pair.reference_mask is None:
        return tuple(pair.output_text.split()), tuple(pair.reference_text.split())
    return pair.output, pair.reference


def _cut_to_reference(pair: Pair) -> tuple[Words, Words]:
    output, reference = _whole(pair)
    return rouge.truncate(output, reference), reference


def _cut_as_duc(pair: Pair) -> tuple[Words, Words]:
    return tuple(pair.output_text[:DUC_CHARACTERS].split()), tuple(pair.reference_text.split())


def _rouge(pair: Pair, kind: str, part: str, cut: Callable[[Pair], tuple[Words, Words]]) -> float:
    return 100 * getattr(rouge.rouge(*cut(pair), pair.ascii_rouge, pair.source.language)[kind], part)


def _delta_c(pair: Pair, size: Callable[[Words], int] = len) -> float:
    output, reference, source = map(size, (pair.output, pair.reference, pair.source.words))
    if pair.reference_mask is None:  # or a headline over a source of one word would outweigh a hundred others
        output, reference = min(output, source), min(reference, source)
    return 100 * (output - reference) / source


BUILT_IN = {
    **{
        f"ngram{n}_f1": Metric(partial(_ngram_f1, n=n, once=False), f"{n}-gram F1, clipped counts")
        for n in range(1, 5)
    },
    **{
        f"ngram{n}_f1_set": Metric(
            partial(_ngram_f1, n=n, once=True), f"{n}-gram F1, a repeat matches once (Thadani)"
        )
        for n in range(1, 5)
    },
    "token_f1": Metric(_token_f1, "F1 of kept positions", needs_mask=True),
    # Weighting each sentence's F1 by its denominator gives the F1 of the pooled counts.
    "token_f1_micro": Metric(
        _token_f1,
        "F1 of kept positions, pooled",
        weight=lambda pair: len(pair.output) + len(pair.reference),
        needs_mask=True,
    ),
    "token_f1_membership": Metric(
        lambda pair: 100 * ngrams.membership_f1(pair.output, pair.reference), "unclipped token F1 (SLAHAN)"
    ),
    **{
        f"{kind}_{suffix}": Metric(
            partial(_rouge, kind=kind, part=part, cut=cut), f"ROUGE-{kind[-1]} {summary}"
        )
        for kind in rouge.KINDS
        for suffix, part, cut, summary in [
            ("f", "fmeasure", _whole, "F"),
            ("r", "recall", _whole, "recall"),
            ("r_trunc", "recall", _cut_to_reference, "recall, after cutting to the reference's bytes"),
            ("r_75", "recall", _cut_as_duc, f"recall, after cutting to {DUC_CHARACTERS} characters (DUC)"),
        ]
    },
    "delta_c": Metric(_delta_c, "ΔC: system rate minus reference rate, in tokens", "zero"),
    "delta_c_abs": Metric(lambda pair: abs(_delta_c(pair)), "the absolute ΔC of each sentence", "low"),
    "delta_c_char": Metric(
        partial(_delta_c, size=lambda words: len(" ".join(words))), "ΔC in characters", "zero"
    ),
    "rate": Metric(lambda pair: 100 * len(pair.output) / len(pair.source), "share of tokens kept", "none"),
    "exact": Metric(lambda pair: 100.0 * (pair.output == pair.reference), "exact match"),
    "seconds": Metric(lambda pair: pair.seconds, "time per sentence, in seconds", "low"),
}

_COLUMNS = "corpus budget system seed id failed off_budget relaxed not_deletion repaired refuted".split()


def register_metric(
    name: str, *, best: Best = "high", batched: bool = False, opt_in: bool = False
) -> Callable[[F], F]:
    """A decorator that adds a function from a `Pair` to a number, or to None where it is undefined.

    With `batched` it takes a list of pairs, and gives a list. With `opt_in` it is computed only when it is named.
    """
    if name in (*BUILT_IN, *OF_SOLVERS, *catalogue.MODEL_METRICS, *_COLUMNS):
        raise CompsuiteError(f"{name!r} is a built-in metric or column; choose another name")
    if best not in get_args(Best):
        raise unknown("metric direction", best, get_args(Best))
    register = registry.metrics.register(name)

    def add(function: F) -> F:
        function.metric_traits = {"best": best, "batched": batched, "opt_in": opt_in}  # type: ignore[attr-defined]
        return register(function)

    return add


def all_metrics() -> dict[str, Metric]:
    """The built-in metrics, and then the plug-ins."""
    summaries = registry.metrics.summaries()
    return BUILT_IN | {
        name: Metric(f, summaries[name], **f.metric_traits) for name, f in registry.metrics.added.items()
    }
