"""Each plot that a run has the data for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.reports.comparison import SECTIONS, Comparison, first_seed
from compsuite.reports.contests import contests
from compsuite.reports.lengths import reference_rate
from compsuite.reports.options import Options
from compsuite.reports.plots.backends import contest_plots
from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.series import Axis, Series, Style
from compsuite.reports.tables import marks
from compsuite.reports.tables.columns import heading
from compsuite.results.claims import TOLERANCE
from compsuite.results.manifest import UNTRAINED
from compsuite.results.summary import summarise

_BINS = 6
_AXES = {"depth": "tree depth", "length": "sentence length in tokens"}
_MAX_ATTENTION_WORDS = 120


def draw(comparisons: Sequence[Comparison], options: Options, *, attention: int | None = None) -> list[Plot]:
    """All of a report's plots. `attention` limits the sentences whose attention is drawn, for each system."""
    plots, pens = list[Plot](), dict[str, int]()
    for corpus, members in groupby(comparisons, lambda comparison: comparison.corpus):
        budgets = list(members)
        metric = options.headline(budgets[0].run, corpus)
        label = heading(budgets[0].run, metric).label
        quality = Axis(f"{label} F1" if metric.startswith("ngram") else label)
        plots.append(_against_rate(budgets, metric, quality))
        for comparison in budgets:
            for field in _AXES:
                plots += _by_bins(comparison, metric, quality, field)
            plots += _against_time(comparison, metric, quality)
            plots += _learning(comparison, metric, quality)
            for contest in contests(comparison):
                plots += contest_plots(comparison, contest, pens)
            plots += _reward_gap(comparison)
            plots += _attention(comparison, attention)
    return plots


def _plot(kind: str, comparison: Comparison, caption: str, x: Axis, y: Axis, series: list[Series]) -> Plot:
    name = [kind, comparison.corpus, comparison.budget]
    return Plot(name, comparison.title, caption, x, y, series, comparison.corpus)


def _series(comparison: Comparison, system: str, x: Any, y: Any, style: Style = "line") -> Series:
    """A system's series, with the pen that it has in all plots. Training data that differs is named in brackets."""
    kind, row = comparison.kinds[system], comparison.rows[system]
    name = system if kind == "system" else f"{system} ({SECTIONS[kind].lower().removesuffix('s')})"
    if row.training != UNTRAINED and marks.training_differs(map(comparison.trained_on, comparison.systems)):
        name += f" [{comparison.trained_on(system)}]"
    return Series(name, x, y, comparison.run.manifest.systems.index(system), [row], style, kind != "system")


def _against_rate(budgets: Sequence[Comparison], metric: str, quality: Axis) -> Plot:
    first, series = budgets[0], []
    for system in dict.fromkeys(system for comparison in budgets for system in comparison.systems):
        own = [comparison for comparison in budgets if system in comparison.systems]
        # A limit for each sentence, such as `gold`, is another task than a mean length, and lies off its curve.
        means = [each for each in own if BudgetRule.parse(each.budget).is_mean]
        lines = defaultdict(list)
        for each in own:
            lines[each in means, each.kinds[system]].append(each)
        for (is_mean, _), line in lines.items():
            points = sorted((each.mean(system, "rate"), each.mean(system, metric)) for each in line)
            made = _series(line[0], system, *np.transpose(points))
            if means and not is_mean:
                made = made._replace(
                    name=f"{made.name} at {', '.join(each.budget for each in line)}", style="points"
                )
            series.append(made if len(line) > 1 else made._replace(style="points"))
    series.append(
        Series("the references' rate", [100 * reference_rate(first.sentences)] * 2, [0, 1], style="guide")
    )
    kinds = dict.fromkeys(BudgetRule.parse(comparison.budget).kind for comparison in budgets)
    title = f"{first.name}, budget {', '.join(kinds)}" if budgets[1:] else first.title
    caption = f"{quality.label} against compression rate, a point for each budget."
    rate = Axis("compression rate: tokens kept (%)")
    return Plot(["rate", first.corpus], title, caption, rate, quality, series, first.corpus)


def _by_bins(comparison: Comparison, metric: str, quality: Axis, field: str) -> Iterator[Plot]:
    """Quality by the sentences' depth or length, in bins of about equal size."""
    sentences = comparison.sentences.reset_index(drop=True)
    values = pd.to_numeric(sentences[field]).dropna()
    if values.empty:
        return
    tops = np.unique(np.quantile(values, np.linspace(0, 1, _BINS + 1)[1:], method="inverted_cdf"))
    bins = [values[(low < values) & (values <= high)] for low, high in pairwise([-np.inf, *tops])]
    summaries = pd.concat(summarise(comparison.scores, sentences.loc[each.index], [metric]) for each in bins)
    means = summaries[summaries["slice"] == "all"].groupby("system")["mean"].agg(list)
    series = [_series(comparison, system, range(len(bins)), means[system]) for system in comparison.systems]
    spans = ["–".join(f"{end:.0f}" for end in sorted({each.min(), each.max()})) for each in bins]
    ticks = list(enumerate(f"{span}\n({len(each):,})" for span, each in zip(spans, bins)))
    x = Axis(f"{_AXES[field]} (number of sentences)", ticks=ticks)
    yield _plot(field, comparison, f"{quality.label} by {_AXES[field]}.", x, quality, series)


def _against_time(comparison: Comparison, metric: str, quality: Axis) -> Iterator[Plot]:
    times = {s: seconds for s in comparison.systems if (seconds := comparison.mean(s, "seconds")) > 0}
    if times:
        series = [_series(comparison, s, [times[s]], [comparison.mean(s, metric)], "points") for s in times]
        x = Axis("seconds per sentence", "log", (min(times.values()) / 2, max(times.values()) * 2))
        yield _plot("time", comparison, f"{quality.label} against time.", x, quality, series)


def _learning(comparison: Comparison, metric: str, quality: Axis) -> Iterator[Plot]:
    """Quality against the amount of training data."""
    lines = defaultdict(list)
    for system, row in comparison.rows.items():
        if row.training.size:
            name = f"{row.called} ({row.qualifier})" if row.qualifier else row.called
            lines[f"{name} [{row.training.data}]"].append(
                (row.training.size, comparison.mean(system, metric), system)
            )
    series = []
    for name, points in lines.items():
        sizes, means, systems = zip(*sorted(points))
        pen = comparison.run.manifest.systems.index(systems[-1])
        series.append(Series(name, sizes, means, pen, [comparison.rows[system] for system in systems]))
    if series:
        caption = f"{quality.label} against the size of the training sample, whose corpus is in brackets."
        yield _plot("learning", comparison, caption, Axis("training pairs", "log"), quality, series)


def _reward_gap(comparison: Comparison) -> Iterator[Plot]:
    """The reward that each `td-lambda` misses, on the sentences for which `td-lambda-exact` proved an optimum."""
    outputs, series = comparison.outputs, []
    methods = outputs["system"].map(
        {system: row.name.partition(":")[0] for system, row in comparison.rows.items()}
    )
    exact = outputs[(methods == "td-lambda-exact") & (outputs["status"] == "optimal")]
    optima = exact["objective"].astype(float).groupby(exact["id"]).max()
    lengths = comparison.sentences.set_index("id")["length"]
    for system, own in outputs[methods == "td-lambda"].groupby("system", sort=False):
        if len(gaps := (own["id"].map(optima) - own["objective"].astype(float)).dropna()):
            name = f"{system}: optimal for {(gaps <= TOLERANCE).mean():.0%}, mean gap {gaps.mean():.3g}"
            cloud = _series(comparison, str(system), own["id"].map(lengths)[gaps.index], gaps, "cloud")
            series.append(cloud._replace(name=name))
    if series:
        caption = (
            "How far TD(λ) falls short of the exact optimum of its own reward, for each sentence and seed."
        )
        yield _plot(
            "gap",
            comparison,
            caption,
            Axis(_AXES["length"]),
            Axis("exact optimum minus reward found"),
            series,
        )


def _attention(comparison: Comparison, limit: int | None) -> Iterator[Plot]:
    kept = first_seed(comparison.select(comparison.run.attention))
    sentences = comparison.sentences.set_index("id")["words"]
    for row in (kept if limit is None else kept.groupby("system").head(limit)).itertuples():
        words, weights = sentences[row.id], row.attention
        if len(words) <= _MAX_ATTENTION_WORDS and list(map(len, weights)) == [len(words) + 1] * len(words):
            yield Plot(
                ["attention", comparison.corpus, comparison.budget, row.system, row.id],
                f"{row.system}, sentence {row.id}",
                f"The attention of {row.system}: each row is one word's weights.",
                Axis("attends to", ticks=list(enumerate(["(root)", *words])), crowded=True),
                Axis("word", ticks=list(enumerate(words)), crowded=True),
                weights=np.array(weights, dtype=float).tolist(),
                system=row.system,
            )
