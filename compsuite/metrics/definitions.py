"""Every metric's name, formula, direction and heading."""

from __future__ import annotations

import math
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import accumulate
from typing import Any, TypeVar, get_args

import numpy as np

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.merit import OF_SOLVERS, Best
from compsuite.core.sentence import UNSPACED
from compsuite.metrics import ngrams, relations, rouge
from compsuite.metrics.overlap import Overlap, Words
from compsuite.metrics.pairs import Cut, Pairs
from compsuite.systems import catalogue, registry
from compsuite.tokens.parsing import Parser

F = TypeVar("F", bound=Callable[..., Any])
DUC_CHARACTERS = 75


@dataclass(frozen=True)
class Metric:
    """A way to score outputs, and how tables show its values."""

    score: Callable[..., Any]
    """A built-in metric's takes `Pairs`, a `batched` one's a list of `Pair`, and any other's one `Pair`. It gives
    None or NaN where the metric is undefined."""
    summary: str
    label: str = ""
    """Its column's heading, if that is not its name."""
    legend: str = ""
    """The line under a table, if its family shares one. Otherwise that is its label and its summary."""
    best: Best = "high"
    digits: int | None = None
    """The significant digits to print, for a built-in metric that is not a percentage."""
    weight: Callable[[Pairs], np.ndarray] | None = None
    """Each pair's weight in the mean over sentences."""
    batched: bool = False
    opt_in: bool = False
    """Whether it is computed only when it is named."""
    needs_mask: bool = False
    model: str | None = None
    language: str | None = None
    """The only language that its model knows."""
    parsers: Mapping[str, Parser] = field(default_factory=dict)
    """The parser that it runs for each language."""


def _ngram_f1(pairs: Pairs, n: int, once: bool) -> np.ndarray:
    return 100 * pairs.overlap.f1(n, once)


def _token_f1(pairs: Pairs) -> list[float]:
    return [
        math.nan
        if ours.keep is None or theirs.keep is None
        else 100 * ngrams.positional_f1(ours.keep, theirs.keep)
        for ours, theirs in zip(pairs.outputs, pairs.references)
    ]


def _whole(pairs: Pairs) -> tuple[Sequence[Words], Sequence[Words]]:
    """The outputs' and the references' words for ROUGE, uncut.

    A reference that is text is read as it was written, as the papers' scripts do: "don't" is not "do n't".
    """
    outputs, references = map(list, pairs.words)
    for place in (place for place, each in enumerate(pairs.references) if each.keep is None):
        outputs[place] = _as_written(pairs.output_texts[place], outputs[place])
        references[place] = _as_written(pairs.reference_texts[place], references[place])
    return outputs, references


def _as_written(text: str, words: Words) -> Words:
    """Split a text at its spaces. In a script without spaces, give as many of `words` as the text holds."""
    if not UNSPACED.search(text):
        return tuple(text.split())
    letters = len("".join(unicodedata.normalize("NFKC", text).split()))
    ends = accumulate(len("".join(unicodedata.normalize("NFKC", word).split())) for word in words)
    return words[: bisect_right(list(ends), letters)]


def _cut_to_reference(pairs: Pairs) -> tuple[Sequence[Words], Sequence[Words]]:
    outputs, references = _whole(pairs)
    return list(map(rouge.truncate, outputs, references)), references


def _cut_as_duc(pairs: Pairs) -> tuple[Sequence[Words], Sequence[Words]]:
    outputs, references = pairs.words
    cut = [text[:DUC_CHARACTERS] for text in pairs.output_texts]
    written = map(cache(_as_written), pairs.reference_texts, references)
    return list(map(_as_written, cut, outputs)), list(written)


def _rouge(
    pairs: Pairs, n: int | None, part: Callable[[Overlap, int | None], np.ndarray], cut: Cut
) -> np.ndarray:
    return 100 * part(pairs.rouge(cut), n)


def _sizes(pairs: Pairs, size: Callable[[Words], int] = len) -> list[np.ndarray]:
    """The sizes of the outputs, of the references and of the sources."""
    sides = (*pairs.words, [source.words for source in pairs.sources])
    return [np.fromiter(map(size, side), int) for side in sides]


def _delta_c(pairs: Pairs, size: Callable[[Words], int] = len) -> np.ndarray:
    output, reference, source = _sizes(pairs, size)
    # Without this limit, a headline over a source of one word would outweigh a hundred others.
    most = np.where([each.keep is None for each in pairs.references], source, np.inf)
    return 100 * (np.minimum(output, most) - np.minimum(reference, most)) / source


def _characters(words: Words) -> int:
    """Count characters, with a space between two words unless the text is in a script that has none."""
    text = " ".join(words)
    return len(text) if text.isascii() or not UNSPACED.search(text) else sum(map(len, words))


def _rate(pairs: Pairs) -> np.ndarray:
    output, _, source = _sizes(pairs)
    return 100 * output / source


def _ngram_metrics(suffix: str, label: str, summary: str, once: bool) -> Iterator[tuple[str, Metric]]:
    for n in range(1, 5):
        score, legend = partial(_ngram_f1, n=n, once=once), f"n-{label}: {summary}"
        yield f"ngram{n}_{suffix}", Metric(score, f"{summary} (n = {n})", f"{n}-{label}", legend)


_ROUGE_FORMS = {
    "f": ("RF", Overlap.f1, _whole, "F"),
    "r": ("R", Overlap.recall, _whole, "recall"),
    "r_trunc": ("RT", Overlap.recall, _cut_to_reference, "recall, after cutting to the reference's bytes"),
    "r_75": ("R75", Overlap.recall, _cut_as_duc, f"recall, after cutting to {DUC_CHARACTERS} characters"),
}


def _rouge_metrics() -> Iterator[tuple[str, Metric]]:
    for kind, n in {"1": 1, "2": 2, "L": None}.items():
        for suffix, (label, part, cut, summary) in _ROUGE_FORMS.items():
            score, legend = partial(_rouge, n=n, part=part, cut=cut), f"{label}: ROUGE {summary}"
            yield f"rouge{kind}_{suffix}", Metric(score, f"ROUGE-{kind} {summary}", f"{label}-{kind}", legend)


BUILT_IN = {
    **dict(_ngram_metrics("f1", "gram", "F1 of n-grams, with clipped counts", once=False)),
    **dict(_ngram_metrics("f1_set", "set", "Thadani's n-gram F1, in which a repeat matches once", once=True)),
    "token_f1": Metric(_token_f1, "F1 of kept positions, by sentence", "F1-pos", needs_mask=True),
    # Weighting each sentence's F1 by its denominator gives the F1 of the pooled counts.
    "token_f1_micro": Metric(
        _token_f1,
        "F1 of kept positions, pooled",
        "F1",
        weight=lambda pairs: pairs.overlap.output_lengths + pairs.overlap.reference_lengths,
        needs_mask=True,
    ),
    "token_f1_membership": Metric(
        lambda pairs: 100 * pairs.overlap.membership_f1(), "SLAHAN's unclipped token F1", "F1-mem"
    ),
    **dict(_rouge_metrics()),
    "delta_c": Metric(
        _delta_c, "the system's token rate minus the reference's; nearest zero is best", "ΔC", best="zero"
    ),
    "delta_c_abs": Metric(lambda p: abs(_delta_c(p)), "the absolute ΔC of each sentence", "|ΔC|", best="low"),
    "delta_c_char": Metric(partial(_delta_c, size=_characters), "ΔC in characters", "ΔC-char", best="zero"),
    "rate": Metric(_rate, "share of tokens kept", best="none"),
    "exact": Metric(lambda pairs: [100.0 * (a == b) for a, b in zip(*pairs.words)], "exact match"),
    # The scorer takes each output's own time, which equal outputs do not share.
    "seconds": Metric(
        lambda pairs: np.full(len(pairs), math.nan), "time per sentence, in seconds", best="low", digits=3
    ),
}

_COLUMNS = "corpus budget system seed id failed off_budget relaxed not_deletion repaired refuted".split()


def register_metric(
    name: str, *, best: Best = "high", batched: bool = False, opt_in: bool = False
) -> Callable[[F], F]:
    """A decorator that adds a function from a `Pair` to a number, or to None where it is undefined.

    With `batched` it takes a list of pairs, and gives a list. With `opt_in` it is computed only when it is named.
    """
    if name in (*BUILT_IN, *OF_SOLVERS, *catalogue.MODEL_METRICS, relations.NAME, *_COLUMNS):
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
