"""The table of means, and the table of differences from a baseline."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, product

from compsuite.core.merit import MERIT, OF_SOLVERS
from compsuite.reports import statistics
from compsuite.reports.citations.works import cited_by_table
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import Options
from compsuite.reports.ratings.agreement import rating_caption
from compsuite.reports.statistics import Verdict
from compsuite.reports.tables import marks
from compsuite.reports.tables.differences import Differences
from compsuite.reports.tables.layouts import figure, heading
from compsuite.reports.tables.published import papers, published_names, published_rows
from compsuite.reports.tables.table import Cell, Column, Row, Table
from compsuite.results.claims import REFUTED
from compsuite.results.summary import DEEP, LONG, REPAIRED

SLICES = {"deep": f"deep: tree depth {DEEP} or more", "long": f"long: {LONG} tokens or more"}
_RATING_DIGITS = 2
_FLAGS = {
    "failed": "failed: sentences with an error or a timeout, scored as empty outputs",
    "off_budget": "off budget: sentences whose output is outside the budget",
    "relaxed": "relaxed: sentences whose linguistic constraints were dropped to meet the budget",
    "not_deletion": "not deletion: sentences whose output adds, moves or changes words",
    REFUTED: "refuted: sentences on which a solution shows that the back end's claim is false",
    REPAIRED: "repaired: sentences whose output was not a deletion, and was scored as the nearest one",
}
COUNTS = "counts"
"""The family of the columns that count flagged sentences."""


def ranked(cells: Mapping[str, Cell], best: str, contenders: Iterable[str]) -> dict[str, float]:
    """The contenders' merits as they are printed, the best first. A lone one has nothing to be best of."""
    merit = MERIT.get(best)
    merits = {name: merit(float(cells[name].text)) for name in contenders if merit and cells[name].text}
    exact = {name: merit(cells[name].value or 0) for name in merits if merit}
    return {
        name: merits[name] for name in sorted(merits, key=exact.__getitem__, reverse=True) if len(merits) > 1
    }


def mark_best(cells: Mapping[str, Cell], merits: Mapping[str, float]) -> dict[str, Cell]:
    """One column's cells by system, with the best marked. Figures that print alike are tied."""
    top = max(merits.values(), default=math.nan)
    return {name: replace(cell, best=merits.get(name) == top) for name, cell in cells.items()}


class ScoreTables:
    """One comparison's figures. Each is tested against the baseline, or else the best against the runner-up."""

    def __init__(self, comparison: Comparison, options: Options) -> None:
        self.comparison, self.options = comparison, options
        self.metrics = [
            name
            for name in options.metrics_for(comparison.run, comparison.corpus)
            if options.metrics or not comparison.is_rating(name) or comparison.has(name)
        ]
        self.slices = [name for name in options.slices or comparison.slices if name in comparison.slices]
        self.headings = {metric: heading(comparison.run, metric) for metric in self.metrics}
        self.rivals = [
            system
            for system in comparison.systems
            if system != options.baseline and comparison.can_be_tested(system, str(options.baseline))
        ]
        self.tested = options.baseline in comparison.systems and bool(self.rivals)
        self.columns = [column for name in self.slices for column in self._columns(name)]
        self._tests = Differences(comparison, self.columns, options.resamples)

    def tables(self) -> list[Table]:
        if not self.columns:
            return []
        return [self.means(), self._differences()] if self.tested else [self.means()]

    def _group(self, slice: str) -> str:
        return "" if self.slices == ["all"] else f"{slice} ({len(self.comparison.slices[slice]):,})"

    def _columns(self, slice: str) -> list[Column]:
        records = self.comparison.run.manifest.metrics
        return [
            Column(name, label, self._group(slice), legend, slice, best=records[name].best)
            for name, (label, legend) in self.headings.items()
        ]

    def _row(self, system: str, cells: Mapping[Column, Cell]) -> Row:
        """Where its length is off in only some slices, their figures are marked, and not its label."""
        shown = {column: cell for column, cell in cells.items() if self._applies(system, column)}
        row = self.comparison.row(system, shown, self.slices)
        for column in () if row.marks else self.columns:
            if row[column].text and system in self.comparison.off_length(column.slice):
                row.cells[column] = replace(row[column], mark=row[column].mark + marks.OFF_LENGTH.symbol)
        return row if system in self._with_outputs else replace(row, origin="")

    def _applies(self, system: str, column: Column) -> bool:
        """Only some rows are rated, and a rated reference has no other figure."""
        if column.name in self.metrics and self.comparison.is_rating(column.name):
            return not math.isnan(self.comparison.mean(system, column.name, column.slice))
        return system in self._with_outputs

    @cached_property
    def _with_outputs(self) -> set[str]:
        return set(self.comparison.outputs["system"].unique())

    def means(self) -> Table:
        comparison = self.comparison
        cells = {column: self._mean_cells(column) for column in self.columns}
        counted = [
            Column(
                flag,
                _FLAGS[flag].partition(":")[0],
                self._group(slice),
                COUNTS,
                slice,
                sparse=True,
                best="low",
            )
            for slice in self.slices
            for flag in _FLAGS
            if flag in comparison.scores
        ]
        counts = {column: self._count_cells(column) for column in counted}
        flagged = [column for column, own in counts.items() if any(cell.value for cell in own.values())]
        rows = [
            self._row(system, {column: own[system] for column, own in (cells | counts).items()})
            for system in comparison.systems
        ]
        published, citations = published_rows(comparison, self.columns)
        legends = [_FLAGS[column.name] for column in flagged]
        table = self._table(
            "scores", comparison.title, self._caption(), rows + published, self.options.intervals
        )
        notes = [
            self._legend(legends),
            *table.notes,
            *self.cautions(),
            *self._untested(),
            *citations,
            *comparison.notes,
        ]
        cited = [published_names()[row.name]["short"] for row in published]
        cites = cited_by_table(comparison, self.metrics, cited)
        columns = sorted([*self.columns, *flagged], key=lambda column: self.slices.index(column.slice))
        caption = " ".join([table.caption, *self._leads(cells)])
        table = replace(table, caption=caption, columns=columns, notes=notes, cites=cites)
        if not self.options.intervals:
            return table
        return replace(table, caption=f"{caption} {self._on_intervals}", caption_without_intervals=caption)

    def _merits(self, cells: Mapping[str, Cell], column: Column) -> dict[str, float]:
        return ranked(cells, column.best, self.comparison.contenders(column.name, column.slice))

    def _lead(self, cells: Mapping[str, Cell], column: Column) -> dict[str, Verdict]:
        """The test of a column's best system against the runner-up, if there is one."""
        order = list(self._merits(cells, column))
        return self._tests.lead(order[0], order[1], column) if order else {}

    def _leads(self, cells: Mapping[Column, Mapping[str, Cell]]) -> list[str]:
        """Sentences on where the best leads the runner-up, for a table whose marks are about a baseline."""
        if self.options.baseline is None:
            return []
        tested = {c: each for c, own in cells.items() for each in self._lead(own, c).values()}

        def where(mark: marks.Mark) -> str:
            found = [column for column, each in tested.items() if marks.test_mark(each) == mark.symbol]
            return "; ".join(
                ", ".join(column.label for column in own) + (f" ({slice})" if self._group(slice) else "")
                for slice, own in groupby(found, lambda column: column.slice)
            )

        firm, few_runs = where(marks.SIGNIFICANT), where(marks.FEW_RUNS)
        places = filter(None, [firm and f"in {firm}", few_runs and f"for these runs only in {few_runs}"])
        scope = ", and ".join(places) or "in no column"
        return [f"The best figure leads the runner-up at p < {statistics.ALPHA} {scope}."] if tested else []

    def _mean_cells(self, column: Column) -> dict[str, Cell]:
        comparison = self.comparison
        cells = {system: self._mean_cell(system, column) for system in comparison.systems}
        verdicts = self._lead(cells, column) if self.options.baseline is None else self._verdicts[column]
        tested = {
            name: replace(cells[name], p=each.p, mark=marks.test_mark(each))
            for name, each in verdicts.items()
        }
        return mark_best(cells | tested, self._merits(cells, column))

    def _mean_cell(self, system: str, column: Column) -> Cell:
        if math.isnan(mean := self.comparison.mean(system, column.name, column.slice)):
            return Cell()
        sd = self.comparison.sd(system, column.name, column.slice)
        interval = self._interval(column, system) if self.options.intervals else None
        return Cell(self._print(mean, column), float(mean), sd=self._print(sd, column), interval=interval)

    @cached_property
    def _verdicts(self) -> dict[Column, dict[str, Verdict]]:
        baseline = str(self.options.baseline)
        return {
            column: self._tests.from_baseline(baseline, self.rivals, column) if self.tested else {}
            for column in self.columns
        }

    def _count_cells(self, column: Column) -> dict[str, Cell]:
        counts = {s: self.comparison.count(column.name, s, column.slice) for s in self.comparison.systems}
        return {system: Cell(str(count), count) for system, count in counts.items()}

    def _differences(self) -> Table:
        comparison = self.comparison
        rows = [
            self._row(system, {column: self._difference_cell(system, column) for column in self.columns})
            for system in self.rivals
        ]
        title = f"{comparison.title}: differences from {self.options.baseline}"
        caption = (
            f"Each system minus the baseline, with an uncorrected 95% interval. {self.rating_caption}".strip()
        )
        table = self._table("differences", title, caption, rows, False)
        return replace(table, notes=[self._legend(), *table.notes, *comparison.notes])

    def _difference_cell(self, system: str, column: Column) -> Cell:
        baseline, verdict = str(self.options.baseline), self._verdicts[column].get(system)
        if not math.isfinite(gap := self._tests.gap(system, baseline, column)):
            return Cell()
        cell = Cell(self._print(gap, column), gap, interval=self._interval(column, system, baseline))
        return replace(cell, p=verdict.p, mark=marks.test_mark(verdict), shows_p=True) if verdict else cell

    def _print(self, value: float, column: Column) -> str:
        digits = self.options.digits
        if digits is None and self.comparison.is_rating(column.name):
            digits = _RATING_DIGITS
        return figure(value, self.comparison.run, column.name, self.comparison.corpus, digits)

    def _interval(self, column: Column, *systems: str) -> tuple[str, str] | None:
        low, high = (self._print(end, column) for end in self._tests.interval(column, *systems))
        return (low, high) if low and high else None

    def _table(self, name: str, title: str, caption: str, rows: Sequence[Row], resampled: bool) -> Table:
        """With the marks of its rows, and their meanings."""
        comparison = self.comparison
        resampling = f"{self.options.resamples} resamples, seed {statistics.SEED}" if resampled else ""
        signature = comparison.signature(self.metrics, resampling, [row.trained_on for row in rows])
        caption = " ".join([caption, *marks.test_meanings(rows, self.options.baseline)])
        order = [*comparison.trainings.values(), *(paper["trained_on"] for paper in papers())]
        marked, notes = marks.with_training_marks(rows, order)
        notes += marks.legends("".join(row.symbols for row in rows))
        return Table(
            name, comparison.corpus, comparison.budget, title, caption, self.columns, marked, notes, signature
        )

    @cached_property
    def rating_caption(self) -> str:
        return rating_caption(self.comparison, self.metrics, self.slices)

    def _caption(self) -> str:
        automatic = not all(map(self.comparison.is_rating, self.metrics))
        runs = sorted({int(count) for count in self.comparison.summary["runs"] if count > 1 and automatic})
        split, sizes = (
            self.comparison.split,
            {name: len(self.comparison.slices[name]) for name in self.slices},
        )
        if len(sizes) > 1:
            scope = f"each slice's {split} sentences, whose number is in its heading"
        else:
            [(name, size)] = sizes.items()
            scope = f"{size:,} {split if name == 'all' else f'{name} {split}'} sentences"
        parts = [f"Means over {scope}."] if automatic else []
        if runs:
            parts.append(f"± is the standard deviation over {' or '.join(map(str, runs))} seeds.")
        parts += filter(None, [self.rating_caption])
        return " ".join(parts)

    @property
    def _on_intervals(self) -> str:
        seeds = ", and over seeds where ± is given" if self.comparison.summary["runs"].max() > 1 else ""
        return f"Brackets hold 95% intervals over sentences{seeds}."

    def _legend(self, more: Iterable[str] = ()) -> str:
        slices = [SLICES[name] for name in self.slices if name in SLICES]
        return (
            ". ".join(dict.fromkeys([*(legend for _, legend in self.headings.values()), *slices, *more]))
            + "."
        )

    def cautions(self) -> list[str]:
        """Why figures are blank, or are not quite alike."""
        comparison, cautions = self.comparison, []
        timed = [system for system in comparison.systems if comparison.rows[system].origin == "run"]
        shown = [
            (s, c) for s, c in product(comparison.systems, self.columns) if s in timed or c.name != "seconds"
        ]
        blank = [
            (s, c)
            for s, c in shown
            if self._applies(s, c) and math.isnan(comparison.mean(s, c.name, c.slice))
        ]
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
        for name in (
            name for name in self.metrics if name in OF_SOLVERS and f"{name}:weight" in comparison.scores
        ):
            left_out = set(comparison.scores["id"][comparison.scores[f"{name}:weight"] == 0])
            if count := len(left_out & {id for slice in self.slices for id in comparison.slices[slice]}):
                cautions.append(
                    f"{name} leaves out {count:,} sentence(s) for which a back end has none, "
                    "in every row of that method."
                )
        if "seconds" in self.metrics and comparison.run.manifest.hardware is None:
            cautions.append("The merged runs were timed on different hardware.")
        return cautions

    def _untested(self) -> list[str]:
        if (baseline := self.options.baseline) is None:
            return []
        if not self.tested and self.comparison.own_lengths and baseline in self.comparison.systems:
            return [
                f"Nothing is tested here, as no other row has its lengths in the way that {baseline} does."
            ]
        if not self.tested:
            return [
                f"Nothing is tested here: that takes {baseline} and another system in one table. "
                "Outputs join a budget's table with `score --budget`."
            ]
        lacking = [
            c.name for c in self.columns if c.slice == self.slices[0] and not self._applies(baseline, c)
        ]
        return [f"{baseline} has no figure to test against for {', '.join(lacking)}."] if lacking else []
