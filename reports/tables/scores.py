"""The table of means, and the table of differences from a baseline."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from compsuite.core.merit import MERIT
from compsuite.reports import statistics
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import Options
from compsuite.reports.tables.layouts import figure, heading
from compsuite.reports.tables.published import published_rows
from compsuite.reports.tables.table import SIGNIFICANT, Cell, Column, Table
from compsuite.results.claims import REFUTED
from compsuite.results.summary import DEEP, LONG, REPAIRED

Place = tuple[str, Column]
"""A system and a column."""

SLICES = {"deep": f"deep: tree depth {DEEP} or more", "long": f"long: {LONG} tokens or more"}
_FLAGS = {
    "failed": "failed: sentences with an error or a timeout, scored as empty outputs",
    "off_budget": "off budget: sentences whose output is outside the budget",
    "relaxed": "relaxed: sentences whose linguistic constraints were dropped to meet the budget",
    "not_deletion": "not deletion: sentences whose output adds, moves or changes words",
    REFUTED: "refuted: sentences on which a solution shows that the back end's claim is false",
    REPAIRED: "repaired: sentences whose output was not a deletion, and was scored as the nearest one",
}
_COUNT_COLUMNS = [
    Column(flag, _FLAGS[flag].partition(":")[0], family="counts", sparse=True) for flag in _FLAGS
]


def mark_best(cells: Mapping[str, Cell], best: str, contenders: Iterable[str]) -> dict[str, Cell]:
    """One column's cells by system, with the best marked. Figures that print alike are tied."""
    merit = MERIT.get(best)
    merits = {name: merit(float(cells[name].text)) for name in contenders if merit and cells[name].text}
    top = max(merits.values(), default=math.nan)
    return {name: replace(cell, best=merits.get(name) == top) for name, cell in cells.items()}


class ScoreTables:
    """One comparison's figures. Resampling is done only if the options ask for it."""

    def __init__(self, comparison: Comparison, options: Options) -> None:
        self.comparison, self.options = comparison, options
        self.metrics = options.metrics_for(comparison.run, comparison.corpus)
        self.slices = [name for name in options.slices or comparison.slices if name in comparison.slices]
        self.headings = {metric: heading(comparison.run, metric) for metric in self.metrics}
        self.rivals = [system for system in comparison.systems if system != options.baseline]
        self.tested = options.baseline in comparison.systems and bool(self.rivals)
        self.columns = [column for name in self.slices for column in self._columns(name)]

    def tables(self) -> list[Table]:
        if not self.columns:
            return []
        return [self.means(), self._differences()] if self.tested else [self.means()]

    def _columns(self, slice: str) -> list[Column]:
        group = "" if self.slices == ["all"] else f"{slice} ({len(self.comparison.slices[slice]):,})"
        return [Column(name, label, group, legend, slice) for name, (label, legend) in self.headings.items()]

    def means(self) -> Table:
        comparison = self.comparison
        cells = {
            column: mark_best(
                {system: self._mean_cell(system, column) for system in comparison.systems},
                comparison.run.manifest.metrics[column.name].best,
                comparison.contenders(column.name),
            )
            for column in self.columns
        }
        counts = {
            column: self._count_cells(column.name)
            for column in _COUNT_COLUMNS
            if column.name in comparison.scores
        }
        flagged = [column for column, own in counts.items() if any(cell.value for cell in own.values())]
        rows = [
            comparison.row(system, {column: own[system] for column, own in (cells | counts).items()})
            for system in comparison.systems
        ]
        published, citations = published_rows(comparison, self.columns)
        legends = [_FLAGS[column.name] for column in flagged]
        notes = [self._legend(legends), *self._cautions(), *citations, *comparison.notes]
        table = self._table(
            "scores", comparison.title, self._caption(), self.options.intervals or self.tested
        )
        return replace(table, columns=[*self.columns, *flagged], rows=rows + published, notes=notes)

    def _mean_cell(self, system: str, column: Column) -> Cell:
        mean, sd = (
            self.comparison.summary.at[(column.slice, system, column.name), key] for key in ("mean", "sd")
        )
        if math.isnan(mean):
            return Cell()
        cell = Cell(self._print(mean, column), float(mean), sd=self._print(sd, column))
        if self.options.intervals:
            cell = replace(cell, interval=self._interval(self._resampled[system, column], column))
        return replace(cell, significant=self._is_significant(system, column))

    def _is_significant(self, system: str, column: Column) -> bool:
        """Times vary from run to run, which a test over sentences cannot see."""
        return column.name != "seconds" and self._p_values.get((system, column), 1) < statistics.ALPHA

    def _count_cells(self, flag: str) -> dict[str, Cell]:
        scores = self.comparison.scores
        flagged = scores.loc[scores[flag] > 0, ["system", "id"]].groupby("system")["id"].nunique()
        counts = {system: int(flagged.get(system, 0)) for system in self.comparison.systems}
        return {system: Cell(str(count), count) for system, count in counts.items()}

    def _differences(self) -> Table:
        comparison = self.comparison
        rows = [
            comparison.row(system, {column: self._difference_cell(system, column) for column in self.columns})
            for system in self.rivals
        ]
        title = f"{comparison.title}: differences from {self.options.baseline}"
        caption = (
            f"Each system minus the baseline, with a 95% paired bootstrap interval. {self._test_caption()}"
        )
        table = self._table("differences", title, caption, resampled=True)
        return replace(table, rows=rows, notes=[self._legend(), *comparison.notes])

    def _difference_cell(self, system: str, column: Column) -> Cell:
        baseline, p = str(self.options.baseline), self._p_values[system, column]
        if math.isnan(p):
            return Cell()
        ours, theirs = (self.comparison.mean(name, column.name, column.slice) for name in (system, baseline))
        interval = self._interval(self._resampled[system, column] - self._resampled[baseline, column], column)
        text = self._print(ours - theirs, column)
        return Cell(
            text,
            ours - theirs,
            interval=interval,
            p=None if column.name == "seconds" else p,
            significant=self._is_significant(system, column),
        )

    @cached_property
    def _resampled(self) -> dict[Place, np.ndarray]:
        systems, means = self.comparison.systems, {}
        for name in self.slices:
            sample = self.comparison.sample(systems, self.metrics, self.comparison.slices[name])
            places = product(systems, self._columns(name))
            means.update(dict(zip(places, statistics.bootstrap(sample, self.options.resamples).T)))
        return means

    @cached_property
    def _p_values(self) -> dict[Place, float]:
        """Corrected over the systems of each column, so that showing another metric changes none."""
        values: dict[Place, float] = {}
        for name in self.slices if self.tested else ():
            ours, theirs = (
                self.comparison.sample(systems, self.metrics, self.comparison.slices[name])
                for systems in (self.rivals, [str(self.options.baseline)])
            )
            raw = statistics.randomisation_test(ours, theirs.tile(len(self.rivals)), self.options.resamples)
            for column, family in zip(self._columns(name), raw.reshape(len(self.rivals), -1).T):
                values |= {
                    (system, column): float(p) for system, p in zip(self.rivals, statistics.holm(family))
                }
        return values

    def _print(self, value: float, column: Column) -> str:
        return figure(value, self.comparison.run, column.name, self.comparison.corpus, self.options.digits)

    def _interval(self, means: np.ndarray, column: Column) -> tuple[str, str] | None:
        low, high = (self._print(end, column) for end in statistics.interval(means))
        return (low, high) if low and high else None

    def _table(self, name: str, title: str, caption: str, resampled: bool) -> Table:
        comparison = self.comparison
        resampling = f"{self.options.resamples} resamples, seed {statistics.SEED}" if resampled else ""
        signature = comparison.signature(self.metrics, resampling)
        return Table(
            name, comparison.corpus, comparison.budget, title, caption, self.columns, [], [], signature
        )

    def _caption(self) -> str:
        runs = sorted({int(count) for count in self.comparison.summary["runs"] if count > 1})
        parts = [f"Means over {len(self.comparison.sentences):,} {self.comparison.split} sentences."]
        if runs:
            parts.append(f"± is the standard deviation over {' or '.join(map(str, runs))} seeds.")
        if self.options.intervals:
            parts.append("Brackets hold 95% bootstrap intervals over sentences.")
        return " ".join([*parts, self._test_caption()] if self.tested else parts)

    def _test_caption(self) -> str:
        return (
            f"{SIGNIFICANT} differs from {self.options.baseline} at p < {statistics.ALPHA} in a two-sided "
            f"paired randomisation test over sentences ({self.options.resamples:,} resamples), "
            "with Holm's correction over the systems in each column."
        )

    def _legend(self, more: Iterable[str] = ()) -> str:
        slices = [SLICES[name] for name in self.slices if name in SLICES]
        return (
            ". ".join(dict.fromkeys([*(legend for _, legend in self.headings.values()), *slices, *more]))
            + "."
        )

    def _cautions(self) -> list[str]:
        comparison, baseline, cautions = self.comparison, self.options.baseline, []
        timed = [system for system in comparison.systems if comparison.rows[system].origin == "run"]
        shown = [
            (s, c) for s, c in product(comparison.systems, self.columns) if s in timed or c.name != "seconds"
        ]
        blank = [(s, c) for s, c in shown if math.isnan(comparison.mean(s, c.name, c.slice))]
        rewriting = set(comparison.scores["system"][comparison.scores["not_deletion"] > 0])
        for_want_of_a_mask = [
            (s, c) for s, c in blank if s in rewriting and comparison.run.manifest.metrics[c.name].needs_mask
        ]
        if names := ", ".join(dict.fromkeys(system for system, _ in for_want_of_a_mask)):
            cautions.append(
                f"F1 of kept positions is blank for {names}, as some outputs are not deletions; "
                "--repair scores each as the nearest deletion."
            )
        if len(blank) > len(for_want_of_a_mask):
            cautions.append(
                "A system's figure is blank where the metric is undefined for one of its outputs."
            )
        if baseline is not None and not self.tested:
            cautions.append(
                f"Nothing is tested here: that takes {baseline} and another system in one table. "
                "Outputs join a budget's table with `score --budget`."
            )
        if "seconds" in self.metrics and comparison.run.manifest.hardware is None:
            cautions.append("The merged runs were timed on different hardware.")
        return cautions
