"""From a layout and the runs to one table. Bold, ± and significance are worked out over the rows that it shows."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from compsuite.reports import statistics
from compsuite.reports.citations.works import cited_by_row, cited_for
from compsuite.reports.comparison import Comparison, comparisons
from compsuite.reports.formats.latex_text import citation, escape
from compsuite.reports.options import Options
from compsuite.reports.paper.layout import ColumnGroup, Entry, PaperLayout, points
from compsuite.reports.ratings.agreement import rating_caption
from compsuite.reports.rows import only_systems, only_trained_on, resolve, with_tuned_rows
from compsuite.reports.tables import marks as table_marks
from compsuite.reports.tables.layouts import heading
from compsuite.reports.tables.published import published_names, shares_protocol
from compsuite.reports.tables.scores import SLICES, ScoreTables
from compsuite.reports.tables.table import Cell, Column, Float, Marked, Row, Table
from compsuite.results.manifest import UNKNOWN, UNTRAINED
from compsuite.results.merge import join
from compsuite.results.run import Results

DASH = Cell("–")
PUBLISHED, OFF_LENGTH = table_marks.PUBLISHED.symbol, table_marks.OFF_LENGTH.symbol
_OWN_SPLIT = "each corpus's own training split"


def _text(text: str, latex: str | None) -> str:
    return text if latex is None else Marked(text, latex)


def _closed(text: str) -> str:
    return text + "." * text[-1:].isalnum()


def full_caption(layout: PaperLayout, notes: str) -> str:
    latex = layout.latex and f"{_closed(layout.latex)} {escape(notes, breakable=True)}"
    return _text(f"{_closed(layout.caption)} {notes}".strip(), latex)


class PaperTable:
    """`bold` says whether the format shows the best figure in bold."""

    def __init__(self, run: Results, layout: PaperLayout, options: Options, *, bold: bool) -> None:
        self._layout, self._bold, self._cites = layout, bold, list[str]()
        self._notes: dict[tuple[str, str], None] = {}
        """Each note that bears on the rows, with a corpus that it is for."""
        baseline = options.baseline or layout.baseline
        views = {
            train: with_tuned_rows(only_trained_on(run, train), [*layout.names, baseline or ""])
            for train in dict.fromkeys(group.train for group in layout.columns)
        }
        run = reduce(join, views.values())
        self._labels = {name: resolve(name, run) for name in layout.names}
        self._options = replace(options, baseline=baseline and resolve(baseline, run, "baseline"))
        labels = list(self._labels.values())
        self._run = only_systems(run, labels, self._options.baseline)
        replace(self._options, metrics=[m.name for group in layout.columns for m in group.metrics]).check(
            self._run
        )
        found = {
            (each.corpus, each.budget, train): each
            for train, view in views.items()
            for each in comparisons(
                view.only([row for row in view.manifest.rows if row.system in labels]), labels
            )
        }
        self._shown = {group.table: found[group.table] for group in layout.columns if group.table in found}

    def table(self) -> Table:
        layout = self._layout
        cells = {
            column: own
            for n, group in enumerate(layout.columns)
            for column, own in self._cells(n, group).items()
        }
        entries = [
            (number, group, entry) for number, group in enumerate(layout.rows) for entry in group.systems
        ]
        marks = [self._marks(entry) for *_, entry in entries]
        rows = [
            Row(
                self._label(entry, own),
                self._row(entry, cells),
                "published" if PUBLISHED in own else "system",
                _text(group.title, group.latex),
                number,
                self._origin(entry),
                self._trained_on(entry),
            )
            for (number, group, entry), own in zip(entries, marks)
        ]
        taught = [[self._training(entry, each) for *_, entry in entries] for each in self._shown.values()]
        rows, key = (
            table_marks.with_training_marks(rows) if any(map(table_marks.differ, taught)) else (rows, [])
        )
        notes = " ".join([*self._explanations(rows, "".join(marks)), *key, *self._remarks()])
        corpora, budgets = (
            " ".join(dict.fromkeys(names)) for names in zip(*((g.corpus, g.budget) for g in layout.columns))
        )
        signature = " || ".join(self._signature(*each) for each in zip(self._shown.values(), taught))
        return Table(
            "paper",
            corpora,
            budgets,
            "",
            full_caption(layout, notes),
            list(cells),
            rows,
            (),
            signature,
            None,
            Float(points(layout.width), layout.label),
            cites=[*self._cites, *(key for *_, entry in entries for key in self._works(entry))],
        )

    def _cells(self, number: int, group: ColumnGroup) -> dict[Column, dict[str, Cell]]:
        """For each of a group's columns, the cell of each row that has a figure."""
        digits = self._layout.digits if group.digits is None else group.digits
        options = replace(
            self._options, metrics=[m.name for m in group.metrics], slices=[group.slice], digits=digits
        )
        comparison, rows = self._shown.get(group.table), {}
        if comparison and group.slice in comparison.slices:
            means = (scores := ScoreTables(comparison, options)).means()
            entries = (entry for each in self._layout.rows for entry in each.systems if entry.figures is None)
            notes = comparison.notes_for({self._labels[e.name]: e.label for e in entries if e.label})
            self._notes |= dict.fromkeys((note, group.corpus) for note in [*scores.cautions(), *notes])
            rows = {row.name: row for row in means.rows}
            self._cites += means.cites
        return {
            Column(
                ":".join([*filter(None, group.table), metric.name]),
                _text(metric.label or heading(self._run, metric.name).label, metric.latex),
                _text(group.heading, group.latex),
                str(number),
                group.slice,
            ): {
                name: self._as_shown(cell, row)
                for name, row in rows.items()
                for column, cell in row.cells.items()
                if column.name == metric.name and cell.text
            }
            for metric in group.metrics
        }

    def _as_shown(self, cell: Cell, row: Row) -> Cell:
        """Where a row's length is off in only some groups, their figures are marked, and not its label."""
        if OFF_LENGTH in row.marks and not self._is_always_off_length(row.name):
            cell = replace(cell, mark=cell.mark + OFF_LENGTH)
        return cell if self._layout.deviations else replace(cell, sd="")

    def _groups_with(self, system: str) -> list[tuple[Comparison, str]]:
        shown = [(self._shown.get(group.table), group.slice) for group in self._layout.columns]
        return [(each, name) for each, name in shown if each and system in each.rows and name in each.slices]

    def _is_always_off_length(self, system: str) -> bool:
        return all(system in each.off_length(slice) for each, slice in self._groups_with(system))

    def _is_system(self, name: str) -> bool:
        return self._labels[name] in self._run.manifest.systems

    def _origin(self, entry: Entry) -> str:
        label = None if entry.figures is not None else self._labels[entry.name]
        return next((row.origin for row in self._run.manifest.rows if row.system == label), "published")

    def _training(self, entry: Entry, comparison: Comparison) -> str:
        """What the row learned from for this corpus and budget, or "" if it has no figure there."""
        if entry.figures is not None:
            return entry.trained_on or UNKNOWN.data
        if (label := self._labels[entry.name]) in comparison.rows:
            return comparison.trained_on(label)
        paper = published_names().get(label)
        return paper["trained_on"] if paper and shares_protocol(paper, comparison) else ""

    def _trained_on(self, entry: Entry) -> str:
        """Where that depends on the corpus, each is named."""
        found = [
            (data, corpus + f"/{train}" * bool(train))
            for (corpus, _, train), each in self._shown.items()
            if (data := self._training(entry, each))
        ]
        learned = [pair for pair in found if pair[0] != UNTRAINED.data] or found
        if len(dict(learned)) == 1:
            return learned[0][0]
        names = [_OWN_SPLIT if data == corpus else f"{data} for {corpus}" for data, corpus in learned]
        return ", and ".join(dict.fromkeys(names))

    def _row(self, entry: Entry, cells: dict[Column, dict[str, Cell]]) -> dict[Column, Cell]:
        if entry.figures is not None:
            return {
                column: Cell(text, float(text)) if text else DASH
                for column, text in zip(cells, entry.figures)
            }
        missing = [
            c.name + f":{c.slice}" * (c.slice != "all")
            for c, own in cells.items()
            if self._labels[entry.name] not in own
        ]
        if missing and (self._is_system(entry.name) or len(missing) == len(cells)):
            warnings.warn(
                f"{entry.name} has a dash, as no run has its figure, for {', '.join(missing)}", stacklevel=1
            )
        return {column: own.get(self._labels[entry.name], DASH) for column, own in cells.items()}

    def _marks(self, entry: Entry) -> str:
        if entry.figures is not None or not self._is_system(entry.name):
            return PUBLISHED
        system = self._labels[entry.name]
        marks = table_marks.row_marks(system, self._groups_with(system))
        return marks if self._is_always_off_length(system) else marks.replace(OFF_LENGTH, "")

    def _works(self, entry: Entry) -> list[str]:
        """What a built-in row cites."""
        if entry.figures is not None:
            return []
        if paper := published_names().get(label := self._labels[entry.name]):
            return cited_for("papers", [paper["short"]])
        return cited_by_row(next(row for row in self._run.manifest.rows if row.system == label))

    def _label(self, entry: Entry, marks: str) -> str:
        text = entry.label or entry.name
        keys = entry.cite or (",".join(self._works(entry)) if self._layout.cite_built_in else "")
        latex = entry.latex or escape(text, breakable=True)
        if keys:
            latex += " " + citation(keys, text)
        if marks:
            latex += rf"\textsuperscript{{{escape(marks)}}}"
        return Marked(" ".join(filter(None, [text, entry.cite and f"[{entry.cite}]", marks])), latex)

    def _explanations(self, rows: list[Row], marks: str) -> list[str]:
        """A sentence for each mark that appears, and for each corpus that is not scored on its whole test set."""
        cells, options = [cell for row in rows for cell in row.cells.values()], self._options
        entries = [entry for group in self._layout.rows for entry in group.systems]
        baseline = next(
            (
                entry.label or entry.name
                for entry in entries
                if self._labels.get(entry.name) == options.baseline
            ),
            "",
        )
        runs = sorted({int(n) for each in self._shown.values() for n in each.summary["runs"] if n > 1})
        counts = " or ".join(map(str, runs))
        published = [self._labels[name] for name in self._layout.names if not self._is_system(name)]
        nw_papers = [
            published_names()[name]["short"]
            for name in published
            if "nw" in published_names()[name]["corpora"]
        ]
        papers = list(dict.fromkeys(published_names()[name]["short"] for name in published))
        # The user's own published rows are not those papers'.
        by = f" by {'; '.join(papers)}" if all(entry.figures is None for entry in entries) else ""
        split = f" ({'; '.join(dict.fromkeys(nw_papers))} used another split of NW)" * bool(nw_papers)
        untested = ", ".join(dict.fromkeys(self._untested()))
        sentences = {
            "The best is in bold.": self._bold and any(cell.best for cell in cells),
            f"± is the standard deviation over {counts} runs.": any(cell.sd for cell in cells),
            f"Systems that vary show the mean of {counts} runs.": bool(runs) and not self._layout.deviations,
            "Brackets hold 95% intervals.": any(cell.interval for cell in cells),
            **dict.fromkeys(table_marks.test_meanings(rows, baseline or None), True),
            f"{untested} has no baseline, and is not tested.": bool(untested),
            f"{PUBLISHED} published{by}, not measured here{split}.": PUBLISHED in marks,
            **dict.fromkeys(table_marks.legends(marks + "".join(cell.mark for cell in cells)), True),
            f"{DASH.text} no figure.": DASH in cells,
        }
        for group in self._layout.columns:
            if group.slice in SLICES:
                sentences[f"{group.heading or group.corpus} has only the slice {SLICES[group.slice]}."] = True
            if comparison := self._shown.get(group.table):
                rated = rating_caption(comparison, [metric.name for metric in group.metrics], [group.slice])
                sentences[f"{group.heading or group.corpus}: " * (len(self._shown) > 1) + rated] = bool(rated)
        for comparison in self._shown.values():
            record = comparison.record
            sentences[f"{comparison.corpus} is scored on: {record.extent}."] = record.extent != "test"
            skipped = len(record.skipped)
            sentences[f"{skipped:,} bad rows of {comparison.corpus} are left out."] = skipped > 0
        return [sentence for sentence, applies in sentences.items() if applies]

    def _remarks(self) -> Iterator[str]:
        """The notes that hold for all the corpora, and then the others after the names of theirs."""
        every, by_corpora = {each.corpus for each in self._shown.values()}, {"": list[str]()}
        for note in dict.fromkeys(note for note, _ in self._notes):
            corpora = [corpus for own, corpus in self._notes if own == note]
            by_corpora.setdefault("" if {*corpora} == every else f"{', '.join(corpora)}: ", []).append(
                _closed(note)
            )
        return (names + " ".join(notes) for names, notes in by_corpora.items() if notes)

    def _untested(self) -> Iterator[str]:
        for group in self._layout.columns if self._options.baseline else ():
            comparison = self._shown.get(group.table)
            if comparison and self._options.baseline not in comparison.kinds:
                yield group.heading or comparison.title

    def _signature(self, comparison: Comparison, taught: list[str]) -> str:
        groups = [group for group in self._layout.columns if self._shown.get(group.table) is comparison]
        return comparison.signature(
            list(dict.fromkeys(metric.name for group in groups for metric in group.metrics)),
            f"{self._options.resamples} resamples, seed {statistics.SEED}" if self._options.intervals else "",
            taught,
        )
