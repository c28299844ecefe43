"""How far raters agree, and what a caption must say of ratings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from compsuite.reports.comparison import RATING, Comparison
from compsuite.reports.ratings.rated import Rated


def krippendorff_alpha(values: pd.Series, units: pd.Series) -> float:
    """For an interval scale: 1 less the squared differences within units, over those expected by chance.

    A unit with one value says nothing of agreement. It is NaN if all are such, or if no two values differ.
    """
    paired = values[units.duplicated(keep=False)]
    if paired.nunique() < 2:
        return math.nan
    within = paired.groupby(units)
    return float(1 - (within.var() * within.size()).sum() / (paired.var() * len(paired)))


def ratings_of(comparison: Comparison) -> pd.DataFrame:
    """All that were given for its corpus and budget, whichever rows are shown."""
    assert isinstance(comparison.run, Rated)
    return comparison.select(comparison.run.ratings)


def rating_caption(comparison: Comparison, metrics: Iterable[str], slices: Sequence[str] = ("all",)) -> str:
    """The number of rated sentences, and α. It is empty if none of these metrics has ratings here."""
    scales = [name for name in metrics if comparison.is_rating(name) and comparison.has(name)]
    if not scales:
        return ""
    ratings = ratings_of(comparison)
    ratings = ratings[ratings["metric"].isin(scales)]
    rated = {
        name: {
            frozenset(comparison.ids(scale, name, system)) for scale in scales for system in comparison.rows
        }
        - {frozenset()}
        for name in slices
        if name in comparison.slices
    }
    counts = [
        f"{_span(map(len, own))} {'rated' if name == 'all' else f'rated {name}'} sentences"
        for name, own in rated.items()
        if own
    ]
    uneven = any(len(own) > 1 for own in rated.values())
    sentences = {
        f"Ratings are means over {', '.join(counts)}, for one run of each system.": bool(counts),
        "Not all rows have the same ones, and a test pairs those that both of its rows have.": uneven,
        _agreement(ratings.drop_duplicates(["unit", "rater", "metric"]), scales): True,
        "The ratings name no outputs, and are taken to be of the runs' own.": not ratings["checked"].all(),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _span(counts: Iterable[int]) -> str:
    least, *_, most = sorted(list(counts) * 2)
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"


def _agreement(ratings: pd.DataFrame, scales: Sequence[str]) -> str:
    if not ratings.duplicated(["unit", "metric"]).any():
        return "No output has two raters, so their agreement is unknown."
    figures = []
    for scale in scales:
        own = ratings[ratings["metric"] == scale]
        alpha = krippendorff_alpha(own["value"], own["unit"])
        figures.append(
            f"{'undefined' if math.isnan(alpha) else f'{alpha:z.3f}'} for {scale.removeprefix(RATING)}"
        )
    return (
        f"Krippendorff's α (interval), over {ratings['rater'].nunique():,} raters and "
        f"{ratings['unit'].nunique():,} outputs, is {' and '.join(figures)}."
    )
