"""The tests and intervals of one comparison's columns."""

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

    def _runs(self, system: str, column: Column) -> Runs:
        return self._comparison.runs(system, column.name, self._comparison.slices[column.slice])

    def from_baseline(self, baseline: str, column: Column) -> dict[str, Verdict]:
        """Corrected over the systems of this column, so that showing another metric changes none."""
        rivals = [
            system for system in self._comparison.systems if system != baseline and column.name != "seconds"
        ]
        theirs = self._runs(baseline, column)
        raw = [statistics.paired_test(self._runs(system, column), theirs) for system in rivals]
        corrected = statistics.holm(np.array([verdict.p for verdict in raw]))
        return {s: each._replace(p=float(p)) for s, each, p in zip(rivals, raw, corrected) if not np.isnan(p)}

    def lead(self, best: str, runner_up: str, column: Column) -> dict[str, Verdict]:
        """Where the nearest to zero is best, it is the distances from zero that are compared."""
        pair = [self._runs(system, column) for system in (best, runner_up)]
        if self._comparison.run.manifest.metrics[column.name].best == "zero":
            pair = [-runs if runs.scores.mean() < 0 else runs for runs in pair]
        verdict = statistics.paired_test(*pair)
        return {} if column.name == "seconds" or np.isnan(verdict.p) else {best: verdict}

    def interval(self, column: Column, system: str, baseline: str | None = None) -> np.ndarray:
        """Of a system's mean, or of its difference from the baseline."""
        systems = [system] if baseline is None else [system, baseline]
        means = self._resampled[system, column] - (
            0 if baseline is None else self._resampled[baseline, column]
        )
        return statistics.interval(means, Retraining.of(*(self._runs(each, column) for each in systems)))

    @cached_property
    def _resampled(self) -> dict[tuple[str, Column], np.ndarray]:
        means: dict[tuple[str, Column], np.ndarray] = {}
        for name in dict.fromkeys(column.slice for column in self._columns):
            places = [(s, c) for s in self._comparison.systems for c in self._columns if c.slice == name]
            means.update(
                zip(places, statistics.bootstrap([self._runs(*each) for each in places], self._resamples))
            )
        return means
