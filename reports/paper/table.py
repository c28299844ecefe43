"""A layout's table of figures. Bold, ± and significance are worked out over the rows that it shows."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from compsuite.reports.citations.works import cited_by_row, cited_for
from compsuite.reports.comparison import Comparison, comparisons
from compsuite.reports.formats.latex_text import citation, escape, with_latex
from compsuite.reports.options import Options
from compsuite.reports.paper.caption import as_float, as_sentence
from compsuite.reports.paper.layout import PaperLayout, RowEntry
from compsuite.reports.selection import only_systems, only_trained_on, resolve, with_tuned_rows
from compsuite.reports.tables import marks
from compsuite.reports.tables.columns import heading
from compsuite.reports.tables.notes import corpus_notes, row_notes, signature
from compsuite.reports.tables.published import published_names, shares_protocol
from compsuite.reports.tables.scores import SLICES, ScoreTables
from compsuite.reports.tables.table import Cell, Column, Row, Table
from compsuite.results.manifest import UNKNOWN, UNTRAINED
from compsuite.results.merge import join
from compsuite.results.run import Results

DASH = Cell("–")
_OWN_SPLIT = "each corpus's own training split"


class PaperTable:
    """The table of a layout. Each group of columns takes its figures from a comparison's table of means."""

    def __init__(self, run: Results, layout: PaperLayout, options: Options) -> None:
        self._layout, baseline = layout, options.baseline or layout.baseline
        views = {
            train: with_tuned_rows(only_trained_on(run, train), [*layout.names, baseline or ""])
            for train in dict.fromkeys(group.train for group in layout.columns)
        }
        run = reduce(join, views.values())
        self._systems = {name: resolve(name, run) for name in layout.names}
        self._options = replace(options, baseline=baseline and resolve(baseline, run, "baseline"))
        systems = list(self._systems.values())
        self._run = only_systems(run, systems, self._options.baseline)
        self._records = {row.system: row for row in reversed(self._run.manifest.rows)}
        metrics = [metric.name for group in layout.columns for metric in group.metrics]
        replace(self._options, metrics=metrics).check(self._run)
        found = {
            (each.corpus, each.budget, train): each
            for train, view in views.items()
            for each in comparisons(
                view.only([row for row in view.manifest.rows if row.system in systems]), systems
            )
        }
        self._shown = {group.key: found[group.key] for group in layout.columns if group.key in found}
        self._scores: dict[int, ScoreTables] = {}
        """The figures of each group of columns that has any, by its number."""
        for number, group in enumerate(layout.columns):
            if group.key in found and group.slice in found[group.key].slices:
                metrics = [metric.name for metric in group.metrics]
                digits = layout.digits if group.digits is None else group.digits
                own = replace(self._options, metrics=metrics, slices=[group.slice], digits=digits)
                self._scores[number] = ScoreTables(found[group.key], own)

    def table(self) -> Table:
        layout, means = self._layout, {number: scores.means() for number, scores in self._scores.items()}
        cells = {c: own for n in range(len(layout.columns)) for c, own in self._columns(n, means.get(n))}
        rows = [
            replace(self._row(entry, cells), section=with_latex(group.title, group.latex), group=number)
            for number, group in enumerate(layout.rows)
            for entry in group.systems
        ]
        notes = list(self._explanations(rows))
        trainings = {
            key: [self._training(e, each) for e in layout.entries] for key, each in self._shown.items()
        }
        if any(map(marks.training_differs, trainings.values())):
            rows, key_to_letters = marks.with_training_letters(rows)
            notes += key_to_letters
        notes += [*(note for each in self._shown.values() for note in row_notes(each)), *self._corpus_notes()]
        signatures = []
        for key, comparison in self._shown.items():
            metrics = dict.fromkeys(
                m.name for group in layout.columns if group.key == key for m in group.metrics
            )
            signatures.append(signature(comparison, list(metrics), self._options.resampling, trainings[key]))
        corpora = " ".join(dict.fromkeys(group.corpus for group in layout.columns))
        budgets = " ".join(dict.fromkeys(group.budget for group in layout.columns))
        cites = [key for table in means.values() for key in table.cites]
        cites += [key for entry in layout.entries for key in self._works(entry)]
        table = Table(
            "paper", corpora, budgets, "", "", list(cells), rows, notes, " || ".join(signatures), cites=cites
        )
        return as_float(table, layout, self._shown.values())

    def _columns(self, number: int, means: Table | None) -> Iterator[tuple[Column, dict[str, Cell]]]:
        """A group's columns, each with the cells of the systems that have a figure in it."""
        group, figures = self._layout.columns[number], defaultdict[str, dict[str, Cell]](dict)
        for row in means.rows if means else ():
            symbols = ""
            if row.system in self._records:
                symbols = marks.on_figures(
                    row.system, self._shown[group.key], group.slice, self._marks(row.system)
                )
            for column, cell in row.cells.items():
                if cell.text:
                    sd = cell.sd if self._layout.deviations else ""
                    figures[column.name][row.system] = replace(cell, mark=cell.mark + symbols, sd=sd)
        for metric in group.metrics:
            name = ":".join([*filter(None, group.key), metric.name])
            label = with_latex(metric.label or heading(self._run, metric.name).label, metric.latex)
            column = Column(name, label, with_latex(group.heading, group.latex), str(number), group.slice)
            yield column, figures[metric.name]

    def _system(self, entry: RowEntry) -> str:
        """The system or built-in published row that an entry names. It is empty for one with its own figures."""
        return self._systems[entry.name] if entry.figures is None else ""

    def _row(self, entry: RowEntry, cells: dict[Column, dict[str, Cell]]) -> Row:
        system = self._system(entry)
        if entry.figures is not None:
            own = {
                column: Cell(text, float(text)) if text else DASH
                for column, text in zip(cells, entry.figures)
            }
        else:
            own = {column: figures.get(system, DASH) for column, figures in cells.items()}
            missing = [column.full_name for column in own if own[column] is DASH]
            if missing and (system in self._records or len(missing) == len(own)):
                message = f"{entry.name} has a dash, as no run has its figure, for {', '.join(missing)}"
                warnings.warn(message, stacklevel=1)
        row = Row(
            self._label(entry), own, "published", origin="published", trained_on=self._trained_on(entry)
        )
        return (
            replace(row, kind="system", origin=self._records[system].origin)
            if system in self._records
            else row
        )

    def _marks(self, system: str) -> str:
        """The symbols after a row's label."""
        if system not in self._records:
            return marks.PUBLISHED.symbol
        shown = [
            (each.comparison, each.slices[0])
            for each in self._scores.values()
            if system in each.comparison.rows
        ]
        return marks.on_label(system, shown)

    def _works(self, entry: RowEntry) -> list[str]:
        """The keys that a built-in row cites."""
        if paper := published_names().get(system := self._system(entry)):
            return cited_for("papers", [paper["short"]])
        return cited_by_row(self._records[system]) if system else []

    def _label(self, entry: RowEntry) -> str:
        text = entry.label or entry.name
        latex = entry.latex or escape(text, breakable=True)
        if keys := entry.cite or (",".join(self._works(entry)) if self._layout.cite_built_in else ""):
            latex += f" {citation(keys, text)}"
        if entry.cite:
            text += f" [{entry.cite}]"
        if symbols := self._marks(self._system(entry)):
            text, latex = f"{text} {symbols}", rf"{latex}\textsuperscript{{{escape(symbols)}}}"
        return with_latex(text, latex)

    def _training(self, entry: RowEntry, comparison: Comparison) -> str:
        """What a row learned from for one corpus and budget, or "" if it is not in that comparison."""
        if not (system := self._system(entry)):
            return entry.trained_on or UNKNOWN.data
        if system in comparison.rows:
            return comparison.trained_on(system)
        paper = published_names().get(system)
        return paper["trained_on"] if paper and shares_protocol(paper, comparison) else ""

    def _trained_on(self, entry: RowEntry) -> str:
        """What a row learned from. Where that depends on the corpus, each corpus is named."""
        found = [
            (data, f"{corpus}/{train}" if train else corpus)
            for (corpus, _, train), each in self._shown.items()
            if (data := self._training(entry, each))
        ]
        learned = [pair for pair in found if pair[0] != UNTRAINED.data] or found
        if len(dict(learned)) == 1:
            return learned[0][0]
        names = [_OWN_SPLIT if data == corpus else f"{data} for {corpus}" for data, corpus in learned]
        return ", and ".join(dict.fromkeys(names))

    def _explanations(self, rows: Sequence[Row]) -> Iterator[str]:
        """A sentence for each mark that appears, and for each group that is not scored on a whole test set."""
        layout, baseline = self._layout, self._options.baseline
        cells, systems = (
            [cell for row in rows for cell in row.cells.values()],
            list(map(self._system, layout.entries)),
        )
        counts = " or ".join(map(str, sorted({n for each in self._shown.values() for n in each.seed_counts})))
        if any(cell.sd for cell in cells):
            yield f"± is the standard deviation over {counts} runs."
        elif counts and not layout.deviations:
            yield f"Systems that vary show the mean of {counts} runs."
        if any(cell.interval for cell in cells):
            yield "Brackets hold 95% intervals."
        labels = (entry.label or entry.name for entry in layout.entries if self._system(entry) == baseline)
        yield from marks.significance_legends(rows, next(labels, None))
        untested = dict.fromkeys(
            group.heading or self._shown[group.key].title
            for group in layout.columns
            if baseline and group.key in self._shown and baseline not in self._shown[group.key].rows
        )
        if untested:
            yield f"{', '.join(untested)} has no baseline, and is not tested."
        papers = dict.fromkeys(
            published_names()[name]["short"] for name in systems if name in published_names()
        )
        if not all(systems):  # the user's own published rows are not those papers'
            yield marks.PUBLISHED.legend
        elif papers:
            yield f"{marks.PUBLISHED.symbol} published by {'; '.join(papers)}, not measured here."
        yield from marks.legends("".join([*map(self._marks, systems), *(cell.mark for cell in cells)]))
        if DASH in cells:
            yield f"{DASH.text} no figure."
        for number, group in enumerate(layout.columns):
            name = group.heading or group.corpus
            if group.slice in SLICES:
                yield f"{name} has only the slice {SLICES[group.slice]}."
            if number in self._scores and (rated := self._scores[number].rating_caption):
                yield f"{name}: {rated}" if len(self._shown) > 1 else rated
        for each in self._shown.values():
            if each.record.extent != "test":
                yield f"{each.corpus} is scored on: {each.record.extent}."
            if each.record.skipped:
                yield f"{len(each.record.skipped):,} bad rows of {each.corpus} are left out."

    def _corpus_notes(self) -> list[str]:
        """The notes that hold for all the corpora, and then the others after the names of theirs."""
        labels = {self._system(entry): entry.label for entry in self._layout.entries if entry.label}
        corpora: dict[str, dict[str, None]] = defaultdict(dict)
        for scores in self._scores.values():
            for note in [*scores.cautions(), *corpus_notes(scores.comparison, labels)]:
                corpora[note][scores.comparison.corpus] = None
        every, notes = {each.corpus for each in self._shown.values()}, {"": list[str]()}
        for note, own in corpora.items():
            notes.setdefault("" if set(own) == every else f"{', '.join(own)}: ", []).append(as_sentence(note))
        return [names + " ".join(own) for names, own in notes.items()]
