"""How far raters agree, and what a caption must say of ratings."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from compsuite.reports.comparison import RATING, Comparison
from compsuite.reports.ratings.rated import RatedResults


def krippendorff_alpha(values: pd.Series, units: pd.Series) -> float:
    """Krippendorff's α for an interval scale: 1 less the squared differences within units over those by chance.

    A unit with one value says nothing of agreement. It is NaN if all are such, or if no two values differ.
    """
    paired = values[units.duplicated(keep=False)]
    if paired.nunique() < 2:
        return math.nan
    within = paired.groupby(units)
    return float(1 - (within.var() * within.size()).sum() / (paired.var() * len(paired)))


def ratings_of(comparison: Comparison) -> pd.DataFrame:
    """All the ratings for a comparison's corpus and budget, whichever rows are shown."""
    assert isinstance(comparison.run, RatedResults)
    return comparison.select(comparison.run.ratings)


def rating_caption(comparison: Comparison, metrics: Iterable[str], slices: Sequence[str]) -> str:
    """Sentences on the number of rated sentences and on α, if any of these metrics has ratings here."""
    if not (scales := list(filter(comparison.has_ratings, metrics))):
        return ""
    counts, uneven = [], False
    for slice in slices:
        rated = (comparison.ratings(scale, slice, system) for scale in scales for system in comparison.rows)
        if samples := {frozenset(each.index) for each in rated if len(each)}:
            least, most = min(map(len, samples)), max(map(len, samples))
            span = f"{least:,}" if least == most else f"{least:,} to {most:,}"
            counts.append(f"{span} {'rated' if slice == 'all' else f'rated {slice}'} sentences")
            uneven |= len(samples) > 1
    sentences = [f"Ratings are means over {', '.join(counts)}, for one run of each system."] if counts else []
    if uneven:
        sentences.append(
            "Not all rows have the same ones, and a test pairs those that both of its rows have."
        )
    ratings = ratings_of(comparison)
    ratings = ratings[ratings["metric"].isin(scales)]
    sentences.append(_agreement(ratings.drop_duplicates(["unit", "rater", "metric"]), scales))
    if not ratings["checked"].all():
        sentences.append("The ratings name no outputs, and are taken to be of the runs' own.")
    return " ".join(sentences)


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
