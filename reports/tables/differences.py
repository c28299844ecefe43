"""The tests and intervals of a comparison's figures."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from compsuite.reports import statistics
from compsuite.reports.comparison import Comparison
from compsuite.reports.statistics import Retraining, SeedScores, Verdict
from compsuite.reports.tables.table import Column


def gap(comparison: Comparison, column: Column, system: str, baseline: str) -> float:
    """A system's mean minus the baseline's, over the sentences that their test pairs."""
    if comparison.is_rating(column.name):
        ours, theirs = comparison.runs(column.name, column.slice, system, baseline)
        return float((ours.scores - theirs.scores).mean()) if len(ours.scores) else math.nan
    mean, base = (comparison.mean(each, column.name, column.slice) for each in (system, baseline))
    return mean - base


def against_baseline(
    comparison: Comparison, column: Column, rivals: Sequence[str], baseline: str
) -> dict[str, Verdict]:
    """Test each rival against the baseline. p is corrected within the column, so that no other column changes it."""
    raw = [_test(column, *comparison.runs(column.name, column.slice, system, baseline)) for system in rivals]
    corrected = statistics.holm(np.array([verdict.p for verdict in raw]))
    return {system: each._replace(p=float(p)) for system, each, p in zip(rivals, raw, corrected)}


def lead(comparison: Comparison, column: Column, best: str, runner_up: str) -> Verdict:
    """Test the best system against the runner-up. Where zero is best, their distances from zero are compared."""
    if comparison.is_rating(column.name) and not gap(comparison, column, best, runner_up) >= 0:
        return Verdict(math.nan, False)  # its lead comes from sentences that only one of them has ratings for
    pair = comparison.runs(column.name, column.slice, best, runner_up)
    if column.best == "zero":
        pair = [-runs if runs.scores.mean() < 0 else runs for runs in pair]
    return _test(column, *pair)


def _test(column: Column, a: SeedScores, b: SeedScores) -> Verdict:
    verdict = statistics.paired_test(a, b) if len(a.scores) else Verdict(math.nan, False)
    # Times vary from run to run in ways that no test here can see.
    return verdict._replace(p=math.nan) if column.name == "seconds" else verdict


def intervals(
    comparison: Comparison, columns: Sequence[Column], resamples: int
) -> dict[tuple[str, Column], np.ndarray]:
    """The 95% interval of each system's mean in each column. Means over as many sentences share their draws."""
    by_size: dict[int, dict[tuple[str, Column], SeedScores]] = defaultdict(dict)
    for system, column in product(comparison.systems, columns):
        [runs] = comparison.runs(column.name, column.slice, system)
        if len(runs.scores) > 1 and not math.isnan(comparison.mean(system, column.name, column.slice)):
            by_size[len(runs.scores)][system, column] = runs
    return {
        place: statistics.interval(means, Retraining.of(runs))
        for alike in by_size.values()
        for (place, runs), means in zip(alike.items(), statistics.bootstrap(list(alike.values()), resamples))
    }
