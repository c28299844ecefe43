"""The table of means, and the table of differences from a baseline."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, product

import numpy as np

from compsuite.core.merit import MERIT, OF_SOLVERS, Best
from compsuite.reports.citations.works import cited_by_table
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import Options
from compsuite.reports.ratings.agreement import rating_caption
from compsuite.reports.statistics import ALPHA, Verdict
from compsuite.reports.tables import differences, marks
from compsuite.reports.tables.columns import format_score, heading
from compsuite.reports.tables.notes import all_notes, signature
from compsuite.reports.tables.published import papers, published_names, published_rows
from compsuite.reports.tables.table import Cell, Column, Row, Table
from compsuite.results.claims import REFUTED
from compsuite.results.summary import DEEP, LONG, REPAIRED

SLICES = {"deep": f"deep: tree depth {DEEP} or more", "long": f"long: {LONG} tokens or more"}
_RATING_DIGITS = 2
_FLAGS = {
    "failed": "sentences with an error or a timeout, scored as empty outputs",
    "off_budget": "sentences whose output is outside the budget",
    "relaxed": "sentences whose linguistic constraints were dropped to meet the budget",
    "not_deletion": "sentences whose output adds, moves or changes words",
    REFUTED: "sentences on which a solution shows that the back end's claim is false",
    REPAIRED: "sentences whose output was not a deletion, and was scored as the nearest one",
}


def ranked(cells: Mapping[str, Cell], best: Best, contenders: Iterable[str]) -> list[str]:
    """The contenders that have a figure, the best first. A lone one is not ranked."""
    names = [name for name in contenders if cells[name].text]
    if best not in MERIT or len(names) < 2:
        return []
    return sorted(names, key=lambda name: MERIT[best](cells[name].value or 0), reverse=True)


def mark_best(cells: Mapping[str, Cell], best: Best, ranking: Sequence[str]) -> dict[str, Cell]:
    """One column's cells by system, with the first of the ranking marked. Figures that print alike are tied."""
    merits = {name: MERIT[best](float(cells[name].text)) for name in ranking}
    top = max(merits.values(), default=math.nan)
    return {name: replace(cell, best=merits.get(name) == top) for name, cell in cells.items()}


def _with_verdict(cell: Cell, verdict: Verdict | None) -> Cell:
    if verdict is None or math.isnan(verdict.p):
        return cell
    return replace(cell, p=verdict.p, mark=marks.significance_symbol(verdict))


class ScoreTables:
    """A comparison's tables of figures. Each is tested against the baseline, or else the best against the runner-up."""

    def __init__(self, comparison: Comparison, options: Options) -> None:
        self.comparison, self.options = comparison, options
        self.metrics = [
            name
            for name in options.metrics_for(comparison.run, comparison.corpus)
            if options.metrics or not comparison.is_rating(name) or comparison.has_ratings(name)
        ]
        self.slices = [name for name in options.slices or comparison.slices if name in comparison.slices]
        self.columns = [self._column(metric, slice) for slice in self.slices for metric in self.metrics]
        self.rating_caption = rating_caption(comparison, self.metrics, self.slices)
        self._with_outputs = set(comparison.outputs["system"].unique())

    def tables(self) -> list[Table]:
        if not self.columns:
            return []
        return [self.means(), self._differences()] if self._rivals else [self.means()]

    def _group(self, slice: str) -> str:
        return "" if self.slices == ["all"] else f"{slice} ({len(self.comparison.slices[slice]):,})"

    def _column(self, metric: str, slice: str) -> Column:
        run = self.comparison.run
        label, legend = heading(run, metric)
        return Column(
            metric, label, self._group(slice), legend, slice, best=run.manifest.metrics[metric].best
        )

    @cached_property
    def _rivals(self) -> list[str]:
        """The systems to test against the baseline. Those with lengths of their own meet only each other."""
        systems, own, baseline = self.comparison.systems, self.comparison.own_lengths, self.options.baseline
        if baseline not in systems:
            return []
        return [system for system in systems if system != baseline and (system in own) == (baseline in own)]

    @cached_property
    def _against_baseline(self) -> dict[Column, dict[str, Verdict]]:
        baseline = str(self.options.baseline)
        return {
            c: differences.against_baseline(self.comparison, c, self._rivals, baseline) for c in self.columns
        }

    def _row(self, system: str, cells: Mapping[Column, Cell]) -> Row:
        comparison = self.comparison
        shown = {column: cell for column, cell in cells.items() if self._applies(system, column)}
        row = comparison.row(system, shown, self.slices)
        for column in self.columns:
            if row[column].text and (
                symbols := marks.on_figures(system, comparison, column.slice, row.marks)
            ):
                row.cells[column] = replace(row[column], mark=row[column].mark + symbols)
        return row if system in self._with_outputs else replace(row, origin="")

    def _applies(self, system: str, column: Column) -> bool:
        """Whether a system has a cell in a column. Only some rows are rated, and a rated reference has only that."""
        if column.name in self.metrics and self.comparison.is_rating(column.name):
            return not math.isnan(self.comparison.mean(system, column.name, column.slice))
        return system in self._with_outputs

    def means(self) -> Table:
        comparison, options = self.comparison, self.options
        intervals = (
            differences.intervals(comparison, self.columns, options.resamples) if options.intervals else {}
        )
        cells, leads = {}, {}
        for column in self.columns:
            own = {s: self._mean_cell(s, column, intervals.get((s, column))) for s in comparison.systems}
            ranking = ranked(own, column.best, comparison.contenders(column.name, column.slice))
            verdicts = self._against_baseline[column]
            if ranking:
                leads[column] = differences.lead(comparison, column, *ranking[:2])
                if options.baseline is None:
                    verdicts = {ranking[0]: leads[column]}
            own = {system: _with_verdict(cell, verdicts.get(system)) for system, cell in own.items()}
            cells[column] = mark_best(own, column.best, ranking)
        counts = dict(self._counts())
        flagged = [column for column, own in counts.items() if any(cell.value for cell in own.values())]
        rows = [
            self._row(system, {column: own[system] for column, own in (cells | counts).items()})
            for system in comparison.systems
        ]
        published = published_rows(comparison, self.columns)
        notes = [*self.cautions(), *self._untested(), *dict.fromkeys(row.note for row in published)]
        table = self._table("scores", self._caption(), rows + published, flagged, notes, options.resampling)
        cited = [published_names()[row.system]["short"] for row in published]
        caption = " ".join([table.caption, *self._where_the_best_leads(leads)])
        table = replace(table, caption=caption, cites=cited_by_table(comparison, self.metrics, cited))
        if not options.intervals:
            return table
        seeds = ", and over seeds where ± is given" if comparison.seed_counts else ""
        brackets = f"Brackets hold 95% intervals over sentences{seeds}."
        return replace(table, caption=f"{caption} {brackets}", caption_without_intervals=caption)

    def _mean_cell(self, system: str, column: Column, interval: np.ndarray | None) -> Cell:
        if math.isnan(mean := self.comparison.mean(system, column.name, column.slice)):
            return Cell()
        sd = self._print(self.comparison.sd(system, column.name, column.slice), column)
        return Cell(
            self._print(mean, column), float(mean), sd=sd, interval=self._print_ends(interval, column)
        )

    def _counts(self) -> Iterator[tuple[Column, dict[str, Cell]]]:
        """For each slice and flag, a column with each system's number of flagged sentences."""
        comparison = self.comparison
        for slice, flag in product(self.slices, [flag for flag in _FLAGS if flag in comparison.scores]):
            label = flag.replace("_", " ")
            column = Column(flag, label, self._group(slice), "counts", slice, sparse=True, best="low")
            counts = {system: comparison.count(flag, system, slice) for system in comparison.systems}
            yield column, {system: Cell(str(count), count) for system, count in counts.items()}

    def _differences(self) -> Table:
        rows = [
            self._row(system, {column: self._difference_cell(system, column) for column in self.columns})
            for system in self._rivals
        ]
        caption = f"Each system minus the baseline, with an uncorrected 95% interval. {self.rating_caption}"
        table = self._table("differences", caption.strip(), rows)
        return replace(table, title=f"{table.title}: differences from {self.options.baseline}")

    def _difference_cell(self, system: str, column: Column) -> Cell:
        gap = differences.gap(self.comparison, column, system, str(self.options.baseline))
        if not math.isfinite(gap):
            return Cell()
        verdict = self._against_baseline[column][system]
        interval = self._print_ends(gap + np.array([-verdict.margin, verdict.margin]), column)
        return _with_verdict(Cell(self._print(gap, column), gap, interval=interval, shows_p=True), verdict)

    def _print(self, value: float, column: Column) -> str:
        digits = self.options.digits
        if digits is None and self.comparison.is_rating(column.name):
            digits = _RATING_DIGITS
        return format_score(value, self.comparison.run, column.name, self.comparison.corpus, digits)

    def _print_ends(self, interval: np.ndarray | None, column: Column) -> tuple[str, str] | None:
        if interval is None or np.isnan(interval).any():
            return None
        return self._print(interval[0], column), self._print(interval[1], column)

    def _table(
        self,
        name: str,
        caption: str,
        rows: Sequence[Row],
        counts: Sequence[Column] = (),
        notes: Sequence[str] = (),
        resampling: str = "",
    ) -> Table:
        """A table of these rows, with the meaning of each column and mark."""
        comparison = self.comparison
        legends = [heading(comparison.run, metric).legend for metric in self.metrics]
        legends += [SLICES[name] for name in self.slices if name in SLICES]
        legends += [f"{column.label}: {_FLAGS[column.name]}" for column in counts]
        order = [*comparison.trainings.values(), *(paper["trained_on"] for paper in papers())]
        lettered, key = marks.with_training_letters(rows, order)
        key += marks.legends("".join(row.symbols for row in rows))
        return Table(
            name,
            comparison.corpus,
            comparison.budget,
            comparison.title,
            " ".join([caption, *marks.significance_legends(rows, self.options.baseline)]),
            sorted([*self.columns, *counts], key=lambda column: self.slices.index(column.slice)),
            lettered,
            [". ".join(dict.fromkeys(legends)) + ".", *key, *notes, *all_notes(comparison)],
            signature(comparison, self.metrics, resampling, [row.trained_on for row in rows]),
        )

    def _caption(self) -> str:
        comparison, [slice, *others] = self.comparison, self.slices
        if all(map(comparison.is_rating, self.metrics)):
            return self.rating_caption
        scope = f"each slice's {comparison.record.split} sentences, whose number is in its heading"
        sentences = [f"Means over {scope if others else comparison.scope(slice)}."]
        if counts := " or ".join(map(str, sorted(comparison.seed_counts))):
            sentences.append(f"± is the standard deviation over {counts} seeds.")
        return " ".join([*sentences, self.rating_caption]).strip()

    def _where_the_best_leads(self, leads: Mapping[Column, Verdict]) -> list[str]:
        """A sentence on where the best leads the runner-up, for a table whose marks are about a baseline."""
        if self.options.baseline is None or all(math.isnan(verdict.p) for verdict in leads.values()):
            return []

        def where(mark: marks.Mark) -> str:
            found = [
                column for column, each in leads.items() if marks.significance_symbol(each) == mark.symbol
            ]
            return "; ".join(
                ", ".join(column.label for column in own) + (f" ({slice})" if self._group(slice) else "")
                for slice, own in groupby(found, lambda column: column.slice)
            )

        firm, few_runs = where(marks.SIGNIFICANT), where(marks.FEW_RUNS)
        places = filter(None, [firm and f"in {firm}", few_runs and f"in {few_runs}, for these runs only"])
        return [
            f"The best figure leads the runner-up at p < {ALPHA} {', and '.join(places) or 'in no column'}."
        ]

    def cautions(self) -> Iterator[str]:
        """Notes on why figures are blank, or are not quite alike."""
        comparison, scores, manifest = self.comparison, self.comparison.scores, self.comparison.run.manifest
        blank = [
            (system, column.name)
            for system, column in product(comparison.systems, self.columns)
            if (column.name != "seconds" or comparison.rows[system].origin == "run")
            and self._applies(system, column)
            and math.isnan(comparison.mean(system, column.name, column.slice))
        ]
        maskless = [
            s
            for s, name in blank
            if manifest.metrics[name].needs_mask and comparison.count("not_deletion", s)
        ]
        if maskless:
            yield (
                f"F1 of kept positions is blank for {', '.join(dict.fromkeys(maskless))}, as some outputs are not "
                "deletions; --repair scores each as the nearest deletion."
            )
        if len(blank) > len(maskless):
            yield "A system's figure is blank where the metric is undefined for one of its outputs."
        for name in self.metrics:
            if name in OF_SOLVERS and f"{name}:weight" in scores:
                left_out = set(scores["id"][scores[f"{name}:weight"] == 0])
                if count := len(left_out & {id for slice in self.slices for id in comparison.slices[slice]}):
                    yield (
                        f"{name} leaves out {count:,} sentence(s) for which a back end has none, "
                        "in every row of that method."
                    )
        if "seconds" in self.metrics and manifest.hardware is None:
            yield "The merged runs were timed on different hardware."

    def _untested(self) -> Iterator[str]:
        """A note on what could not be tested against the baseline."""
        if (baseline := self.options.baseline) is None:
            return
        if self._rivals:
            first = self.columns[: len(self.metrics)]
            if lacking := [column.name for column in first if not self._applies(baseline, column)]:
                yield f"{baseline} has no figure to test against for {', '.join(lacking)}."
        elif self.comparison.own_lengths and baseline in self.comparison.systems:
            yield f"Nothing is tested here, as no other row has its lengths in the way that {baseline} does."
        else:
            yield (
                f"Nothing is tested here: that takes {baseline} and another system in one table. "
                "Outputs join a budget's table with `score --budget`."
            )
