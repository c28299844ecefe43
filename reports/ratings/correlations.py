"""The table of how closely each automatic metric follows the ratings."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from compsuite.reports import statistics
from compsuite.reports.comparison import RATING, Comparison
from compsuite.reports.options import Options
from compsuite.reports.ratings.agreement import ratings_of
from compsuite.reports.statistics import Retraining, SeedScores
from compsuite.reports.tables.notes import signature
from compsuite.reports.tables.table import Cell, Column, Row, Table
from compsuite.results.summary import KEYS

_FEWEST_OUTPUTS = 3


def correlation_tables(comparison: Comparison, options: Options) -> list[Table]:
    """The table of correlations, if there are ratings. It has the metrics and scales that were asked for, or all."""
    records = comparison.run.manifest.metrics
    scales = _asked(filter(comparison.has_ratings, records), options)
    if not scales:
        return []
    measures = (name for name, each in records.items() if each.kind not in ("rating", "solver"))
    metrics = _asked((name for name in measures if name != "seconds"), options)
    slice = options.slices[0] if options.slices else "all"
    outputs = (
        ratings_of(comparison)[[*KEYS, "unit"]].merge(comparison.scores, on=KEYS).drop_duplicates("unit")
    )
    outputs = outputs[outputs["id"].isin(comparison.slices.get(slice, ()))]
    cells: dict[str, dict[Column, Cell]] = {metric: {} for metric in metrics}
    for scale in scales:
        rated = outputs.dropna(subset=scale)
        for name, label, ranks in [("pearson", "r", False), ("spearman", "ρ", True)]:
            column = Column(f"{scale}:{name}", label, scale.removeprefix(RATING), scale, slice, best="high")
            for metric in metrics:
                pair = rated[[metric, scale]].astype(float)
                cells[metric][column] = _cell(pair.rank() if ranks else pair, rated["id"], options)
    rows = [Row(metric, own, "given") for metric, own in cells.items() if any(c.text for c in own.values())]
    if not rows:
        return []
    caption = (
        f"Pearson's r and Spearman's ρ between each metric and the mean rating, over {len(outputs):,} rated outputs"
        f"{'' if slice == 'all' else f' of {slice} sentences'}. References are left out, and so is a metric that is "
        "constant or undefined for one of them."
    )
    if options.intervals:
        caption += " Brackets hold 95% intervals over sentences."
    title, columns = f"{comparison.title}: metrics against ratings", list(rows[0].cells)
    table = Table(
        "correlations", comparison.corpus, comparison.budget, title, caption, columns, rows, stub="metric"
    )
    shown = [*scales, *(row.label for row in rows)]
    return [replace(table, signature=signature(comparison, shown, options.resampling))]


def _asked(names: Iterable[str], options: Options) -> list[str]:
    known = list(names)
    return [name for name in options.metrics if name in known] or known


def _cell(pair: pd.DataFrame, ids: pd.Series, options: Options) -> Cell:
    """The correlation of two columns. Its interval resamples whole sentences, whose outputs are not independent."""
    if len(pair) < _FEWEST_OUTPUTS or not np.isfinite(pair).all(axis=None) or pair.nunique().min() < 2:
        return Cell()
    x, y = (pair - pair.mean()).to_numpy().T
    terms = pd.DataFrame(np.column_stack([np.ones_like(x), x, y, x * x, y * y, x * y]))
    sums = terms.groupby(ids.to_numpy()).sum()
    value, interval = float(_pearson(sums.mean().to_numpy())), None
    if options.intervals:
        drawn = _pearson(
            statistics.bootstrap([SeedScores(sums[[n]].to_numpy()) for n in sums], options.resamples)
        )
        if len(drawn := drawn[np.isfinite(drawn)]):
            low, high = statistics.interval(drawn, Retraining.of())
            interval = f"{low:z.2f}", f"{high:z.2f}"
    return Cell(f"{value:z.2f}", value, interval=interval)


def _pearson(sums: np.ndarray) -> np.ndarray:
    n, x, y, xx, yy, xy = sums
    with np.errstate(invalid="ignore", divide="ignore"):
        return (n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y))
