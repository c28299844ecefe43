"""Which metrics a corpus's table shows, and how each is headed and rounded."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from compsuite.results.run import Results

NGRAMS = ("ngram1_f1", "ngram2_f1", "ngram3_f1")


@dataclass(frozen=True)
class Layout:
    """`headline` is the metric that plots and examples use."""

    metrics: tuple[str, ...] = (*NGRAMS, "delta_c")
    decimals: int = 1
    headline: str = "ngram1_f1"


_THADANI = Layout((*NGRAMS, *(f"{name}_set" for name in NGRAMS), "delta_c"), decimals=2)
_KAMIGAITO = Layout(
    ("token_f1_micro", "rouge1_r", "rouge2_r", "rougeL_r", "delta_c", "token_f1_membership", *NGRAMS),
    headline="token_f1_membership",
)
_ROUGE_F = ("rouge1_f", "rouge2_f", "rougeL_f")
_FOR_TEXT = Layout((*_ROUGE_F, "delta_c"), decimals=2, headline="rouge1_f")
_PAPERS = {
    "nw": _THADANI,
    "broadcast": _THADANI,
    "bnc": _THADANI,
    "google": _KAMIGAITO,
    "google-full": _KAMIGAITO,
    "duc2004": Layout(("rouge1_r_75", "rouge2_r_75", "rougeL_r_75", "delta_c"), 2, "rouge1_r_75"),
    "gigaword": _FOR_TEXT,
    "newsroom": Layout((*_ROUGE_F, "ngram1_f1", "delta_c"), decimals=2),
}


class Heading(NamedTuple):
    """A metric's column label, and the legend that its whole family shares."""

    label: str
    legend: str


_HEADINGS = {
    r"ngram(\d)_f1": Heading(r"\1-gram", "n-gram: F1 of n-grams, with clipped counts"),
    r"ngram(\d)_f1_set": Heading(r"\1-set", "n-set: Thadani's n-gram F1, in which a repeat matches once"),
    r"token_f1": Heading("F1-pos", "F1-pos: F1 of kept positions, by sentence"),
    r"token_f1_micro": Heading("F1", "F1: F1 of kept positions, pooled"),
    r"token_f1_membership": Heading("F1-mem", "F1-mem: SLAHAN's unclipped token F1"),
    r"rouge(\w)_r": Heading(r"R-\1", "R: ROUGE recall"),
    r"rouge(\w)_f": Heading(r"RF-\1", "RF: ROUGE F"),
    r"rouge(\w)_r_trunc": Heading(r"RT-\1", "RT: ROUGE recall, after cutting to the reference's bytes"),
    r"rouge(\w)_r_75": Heading(r"R75-\1", "R75: ROUGE recall, after cutting to 75 characters"),
    r"delta_c": Heading("ΔC", "ΔC: the system's token rate minus the reference's; nearest zero is best"),
    r"delta_c_abs": Heading("|ΔC|", "|ΔC|: the absolute ΔC of each sentence"),
    r"delta_c_char": Heading("ΔC-char", "ΔC-char: ΔC in characters"),
}


def layout(run: Results, corpus: str) -> Layout:
    return _PAPERS.get(corpus, _FOR_TEXT if run.manifest.corpora[corpus].abstractive else Layout())


def defined_on(run: Results, corpus: str, metrics: Sequence[str]) -> list[str]:
    """Those of the metrics that the run has, less those of positions where the references are any text."""
    known, abstractive = run.manifest.metrics, run.manifest.corpora[corpus].abstractive
    return [name for name in metrics if name in known and not (abstractive and known[name].needs_mask)]


def default_metrics(run: Results, corpus: str) -> Sequence[str]:
    """The experiment's own columns, or the paper's if it names only opt-in ones; and then the plug-ins."""
    known, named = run.manifest.metrics, defined_on(run, corpus, run.manifest.columns)
    chosen = layout(run, corpus).metrics if all(known[name].opt_in for name in named) else named
    plugins = [name for name, record in known.items() if record.kind in ("plug-in", "model")]
    return [name for name in dict.fromkeys([*chosen, *plugins]) if name in known]


def heading(run: Results, metric: str) -> Heading:
    for pattern, (label, legend) in _HEADINGS.items():
        if run.manifest.metrics[metric].kind == "built-in" and (match := re.fullmatch(pattern, metric)):
            return Heading(match.expand(label), legend)
    summary = (run.manifest.metrics[metric].summary or "a plug-in metric").rstrip(".")
    return Heading(metric, f"{metric}: {summary}")


def figure(value: float, run: Results, metric: str, corpus: str, digits: int | None = None) -> str:
    """A value as printed: to `digits` decimals, else a percentage to the paper's and others to significant digits."""
    if digits is not None:
        return "" if math.isnan(value) else f"{value:z.{digits}f}"
    if run.manifest.metrics[metric].kind == "built-in" and metric != "seconds":
        return "" if math.isnan(value) else f"{value:z.{layout(run, corpus).decimals}f}"
    return significant(value, 3 if metric == "seconds" else 4)


def significant(value: float, digits: int = 3) -> str:
    if not math.isfinite(value) or value == 0:
        return "" if math.isnan(value) else f"{value:zg}"
    scientific = f"{value:.{digits - 1}e}"
    exponent = int(scientific.partition("e")[2])
    return f"{value:.{max(0, digits - 1 - exponent)}f}" if -7 < exponent < 9 else scientific
