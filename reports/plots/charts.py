"""Each plot that a run has the data for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from compsuite.core.budget import BudgetRule
from compsuite.reports.comparison import SECTIONS, Comparison, first_seed
from compsuite.reports.lengths import reference_rate
from compsuite.reports.options import Options
from compsuite.reports.plots import backends, curves, drawing
from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.gaps import reward_gaps
from compsuite.reports.tables import marks
from compsuite.reports.tables.layouts import heading
from compsuite.results.claims import TOLERANCE
from compsuite.results.manifest import UNTRAINED

_BINS = 6
_AXES = {"depth": "tree depth", "length": "sentence length in tokens"}
_MAX_ATTENTION_WORDS = 120
_POINT = {"linestyle": "", "markersize": 6}


def draw(comparisons: Sequence[Comparison], options: Options, *, attention: int | None = None) -> list[Plot]:
    """`attention` limits the sentences whose attention is drawn, for each system."""
    plots, pens = list[Plot](), dict[str, int]()
    with drawing.style():
        for corpus, members in groupby(comparisons, lambda comparison: comparison.corpus):
            budgets = list(members)
            metric = options.headline(budgets[0].run, corpus)
            plots.append(_against_rate(budgets, metric))
            for comparison in budgets:
                plots += _by_bins(comparison, metric, "depth")
                plots += _by_bins(comparison, metric, "length")
                plots += _against_time(comparison, metric)
                plots += curves.learning(comparison, metric, _metric_label(comparison, metric))
                plots += backends.plots(comparison, pens)
                plots += _reward_gap(comparison)
                plots += _attention(comparison, attention)
    return plots


def _look(comparison: Comparison, system: str, **changes: Any) -> dict[str, Any]:
    """A system has one colour and marker in all of a run's plots. Training data that differs is in brackets."""
    kind = comparison.kinds[system]
    number = comparison.run.manifest.systems.index(system)
    name = system if kind == "system" else f"{system} ({SECTIONS[kind].lower().removesuffix('s')})"
    learns = comparison.rows[system].training != UNTRAINED
    if learns and marks.training_differs(map(comparison.trained_on, comparison.systems)):
        name += f" [{comparison.trained_on(system)}]"
    look = {"name": name, "rows": [comparison.rows[system]], **drawing.pen(number, apart=kind != "system")}
    return look | changes


def _metric_label(comparison: Comparison, metric: str) -> str:
    label = heading(comparison.run, metric).label
    return f"{label} F1" if metric.startswith("ngram") else label


def _against_rate(budgets: Sequence[Comparison], metric: str) -> Plot:
    first, label = budgets[0], _metric_label(budgets[0], metric)
    kinds = dict.fromkeys(BudgetRule.parse(comparison.budget).kind for comparison in budgets)
    title = f"{first.name}, budget {', '.join(kinds)}" if budgets[1:] else first.title
    axes = drawing.new_axes(title, "compression rate: tokens kept (%)", label)
    for system in dict.fromkeys(system for comparison in budgets for system in comparison.systems):
        own = [comparison for comparison in budgets if system in comparison.systems]
        # A limit for each sentence, such as `gold`, is another task than a mean length, and lies off its curve.
        means = [each for each in own if BudgetRule.parse(each.budget).is_mean]
        lines = defaultdict(list)
        for each in own:
            lines[each in means, each.kinds[system]].append(each)
        for (is_mean, _), line in lines.items():
            rates, scores = zip(
                *sorted((each.mean(system, "rate"), each.mean(system, metric)) for each in line)
            )
            look = _look(line[0], system, **_POINT if len(line) == 1 or (means and not is_mean) else {})
            if means and not is_mean:
                look["name"] += f" at {', '.join(each.budget for each in line)}"
            drawing.series(axes, rates, scores, **look)
    rate = 100 * reference_rate(first.sentences)
    upright: dict[str, Any] = {
        "transform": axes.get_xaxis_transform(),
        "color": "#888888",
        "linestyle": ":",
        "zorder": 1,
    }
    drawing.series(axes, [rate] * 2, [0, 1], "the references' rate", **upright)
    axes.margins(0.08)
    return drawing.finish(
        axes, ["rate", first.corpus], f"{label} against compression rate, a point for each budget."
    )


def _by_bins(comparison: Comparison, metric: str, field: str) -> Iterator[Plot]:
    values = pd.to_numeric(comparison.sentences.set_index("id")[field]).dropna()
    if values.empty:
        return
    tops = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1)[1:], method="inverted_cdf"))
    bins = [values[(low < values) & (values <= high)] for low, high in pairwise([-np.inf, *tops])]
    means = np.array(
        [[comparison.mean_on(each.index, s, metric) for s in comparison.systems] for each in bins]
    )
    label = _metric_label(comparison, metric)
    axes = drawing.new_axes(comparison.title, f"{_AXES[field]} (number of sentences)", label)
    for system, own in zip(comparison.systems, means.T):
        drawing.series(axes, range(len(bins)), own, **_look(comparison, system))
    spans = ["–".join(f"{end:.0f}" for end in sorted({each.min(), each.max()})) for each in bins]
    axes.set_xticks(range(len(bins)), [f"{span}\n({len(each):,})" for span, each in zip(spans, bins)])
    yield drawing.finish(axes, [field, comparison.corpus, comparison.budget], f"{label} by {_AXES[field]}.")


def _against_time(comparison: Comparison, metric: str) -> Iterator[Plot]:
    timed = [system for system in comparison.systems if comparison.mean(system, "seconds") > 0]
    if not timed:
        return
    label = _metric_label(comparison, metric)
    axes = drawing.new_axes(comparison.title, "seconds per sentence", label)
    for system in timed:
        seconds, score = comparison.mean(system, "seconds"), comparison.mean(system, metric)
        drawing.series(axes, seconds, score, **_look(comparison, system, **_POINT))
    times = [comparison.mean(system, "seconds") for system in timed]
    axes.set_xlim(min(times) / 2, max(times) * 2)
    axes.margins(y=0.08)
    drawing.log_x(axes)
    yield drawing.finish(axes, ["time", comparison.corpus, comparison.budget], f"{label} against time.")


def _reward_gap(comparison: Comparison) -> Iterator[Plot]:
    gaps = reward_gaps(comparison)
    if not gaps:
        return
    axes = drawing.new_axes(comparison.title, _AXES["length"], "exact optimum minus reward found")
    for system, frame in gaps.items():
        share = (frame["gap"] <= TOLERANCE).mean()
        name = f"{system}: optimal for {share:.0%}, mean gap {frame['gap'].mean():.3g}"
        look = _look(comparison, system, name=name, linestyle="", markersize=5, markeredgewidth=0)
        drawing.series(axes, frame["length"], frame["gap"], alpha=0.7, rasterized=len(frame) > 1000, **look)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    caption = "How far TD(λ) falls short of the exact optimum of its own reward, for each sentence and seed."
    yield drawing.finish(axes, ["gap", comparison.corpus, comparison.budget], caption)


def _attention(comparison: Comparison, limit: int | None) -> Iterator[Plot]:
    kept = first_seed(comparison.select(comparison.run.attention))
    sentences = comparison.sentences.set_index("id")["words"]
    for row in (kept if limit is None else kept.groupby("system").head(limit)).itertuples():
        words = [drawing.label(word) for word in sentences[row.id]]
        well_formed = list(map(len, row.attention)) == [len(words) + 1] * len(words)
        if len(words) > _MAX_ATTENTION_WORDS or not well_formed:
            continue
        side = 1.2 + 0.125 * len(words)
        axes = drawing.new_axes(f"{row.system}, sentence {row.id}", "attends to", "word", (1.2 * side, side))
        image = axes.imshow(
            np.array(row.attention, dtype=float), cmap="Blues", vmin=0, vmax=1, interpolation="none"
        )
        axes.set_xticks(range(len(words) + 1), ["(root)", *words], rotation=90, fontsize=7)
        axes.set_yticks(range(len(words)), words, fontsize=7)
        axes.grid(False)
        axes.figure.colorbar(image, ax=axes, shrink=0.6, label="weight")
        name = ["attention", comparison.corpus, comparison.budget, row.system, row.id]
        yield drawing.finish(axes, name, f"The attention of {row.system}: each row is one word's weights.")
