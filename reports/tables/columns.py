"""Which metrics a corpus's table shows, and how each is headed and rounded."""

import math
from collections.abc import Sequence

from compsuite.core.display import FOR_ANY_TEXT, FOR_DELETIONS, DefaultTable, Heading
from compsuite.results.run import Results


def default_table(run: Results, corpus: str) -> DefaultTable:
    record = run.manifest.corpora[corpus]
    return record.default_table or (FOR_ANY_TEXT if record.abstractive else FOR_DELETIONS)


def defined_on(run: Results, corpus: str, metrics: Sequence[str]) -> list[str]:
    """The metrics that the run has and that suit the corpus. Those of kept positions need references with masks."""
    known, abstractive = run.manifest.metrics, run.manifest.corpora[corpus].abstractive
    return [name for name in metrics if name in known and not (abstractive and known[name].needs_mask)]


def default_metrics(run: Results, corpus: str) -> Sequence[str]:
    """A table's default metrics: the experiment's, or the corpus's if it names only opt-in ones, and any plug-ins."""
    known, named = run.manifest.metrics, defined_on(run, corpus, run.manifest.columns)
    chosen = default_table(run, corpus).metrics if all(known[name].opt_in for name in named) else named
    plugins = [name for name, record in known.items() if record.kind in ("plug-in", "model")]
    return [name for name in dict.fromkeys([*chosen, *plugins]) if name in known]


def heading(run: Results, metric: str) -> Heading:
    record = run.manifest.metrics[metric]
    summary = (record.summary or "a plug-in metric").rstrip(".")
    return record.heading or Heading(metric, f"{metric}: {summary}")


def format_score(value: float, run: Results, metric: str, corpus: str, digits: int | None = None) -> str:
    """Print a score with `digits` decimals. By default a percentage has its corpus's, and others significant digits."""
    record = run.manifest.metrics[metric]
    if digits is None and (record.digits or record.kind != "built-in"):
        return to_significant_digits(value, record.digits or 4)
    decimals = default_table(run, corpus).decimals if digits is None else digits
    return "" if math.isnan(value) else f"{value:z.{decimals}f}"


def to_significant_digits(value: float, digits: int = 3) -> str:
    if not math.isfinite(value) or value == 0:
        return "" if math.isnan(value) else f"{value:zg}"
    scientific = f"{value:.{digits - 1}e}"
    exponent = int(scientific.partition("e")[2])
    return f"{value:.{max(0, digits - 1 - exponent)}f}" if -7 < exponent < 9 else scientific
