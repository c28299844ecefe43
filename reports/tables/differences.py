"""The tests and intervals of one comparison's columns."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from compsuite.reports import statistics
from compsuite.reports.comparison import Comparison
from compsuite.reports.statistics import Retraining, Runs, Verdict
from compsuite.reports.tables.table import Column


class Differences:
    """Times vary from run to run in ways that no test here can see, so `seconds` is never tested."""

    def __init__(self, comparison: Comparison, columns: Sequence[Column], resamples: int) -> None:
        self._comparison, self._columns, self._resamples = comparison, columns, resamples
        self._verdicts: dict[tuple[str, str, Column], Verdict] = {}

    def _runs(self, column: Column, *systems: str) -> list[Runs]:
        """On the sentences that all of them have a figure for."""
        return [self._comparison.runs(system, column.name, column.slice, *systems) for system in systems]

    def _against(self, baseline: str, system: str, column: Column) -> Verdict:
        if (key := (baseline, system, column)) not in self._verdicts:
            self._verdicts[key] = _test(*self._runs(column, system, baseline))
        return self._verdicts[key]

    def gap(self, system: str, baseline: str, column: Column) -> float:
        """A system's mean minus the baseline's, over the sentences that its test pairs."""
        if self._comparison.is_rating(column.name):
            ours, theirs = self._runs(column, system, baseline)
            return float((ours.scores - theirs.scores).mean()) if len(ours.scores) else math.nan
        mean, base = (self._comparison.mean(each, column.name, column.slice) for each in (system, baseline))
        return mean - base

    def from_baseline(self, baseline: str, rivals: Sequence[str], column: Column) -> dict[str, Verdict]:
        """Corrected over the systems of this column, so that showing another metric changes none."""
        if column.name == "seconds":
            return {}
        raw = [self._against(baseline, system, column) for system in rivals]
        corrected = statistics.holm(np.array([verdict.p for verdict in raw]))
        return {s: each._replace(p=float(p)) for s, each, p in zip(rivals, raw, corrected) if not np.isnan(p)}

    def lead(self, best: str, runner_up: str, column: Column) -> dict[str, Verdict]:
        """Where the nearest to zero is best, it is the distances from zero that are compared."""
        if self._comparison.is_rating(column.name) and not self.gap(best, runner_up, column) >= 0:
            return {}  # its lead comes from sentences that only one of them has ratings for
        pair = self._runs(column, best, runner_up)
        if self._comparison.run.manifest.metrics[column.name].best == "zero":
            pair = [-runs if runs.scores.mean() < 0 else runs for runs in pair]
        verdict = _test(*pair)
        return {} if column.name == "seconds" or np.isnan(verdict.p) else {best: verdict}

    def interval(self, column: Column, system: str, baseline: str | None = None) -> np.ndarray:
        """Of a system's mean, or of its difference from the baseline. The latter is that of the test."""
        if baseline is not None:
            margin = self._against(baseline, system, column).margin
            return self.gap(system, baseline, column) + np.array([-margin, margin])
        [runs] = self._runs(column, system)
        if len(runs.scores) < 2:
            return np.full(2, np.nan)
        if self._comparison.is_rating(column.name):
            [means] = statistics.bootstrap([runs], self._resamples)
        else:
            means = self._resampled[system, column]
        return statistics.interval(means, Retraining.of(runs))

    @cached_property
    def _resampled(self) -> dict[tuple[str, Column], np.ndarray]:
        """The columns that have figures for a whole slice share its draws."""
        means: dict[tuple[str, Column], np.ndarray] = {}
        columns = [column for column in self._columns if not self._comparison.is_rating(column.name)]
        for name in dict.fromkeys(column.slice for column in columns):
            places = [(s, c) for s in self._comparison.systems for c in columns if c.slice == name]
            runs = [self._runs(column, system)[0] for system, column in places]
            means.update(zip(places, statistics.bootstrap(runs, self._resamples)))
        return means


def _test(a: Runs, b: Runs) -> Verdict:
    return statistics.paired_test(a, b) if len(a.scores) else Verdict(math.nan, False)
