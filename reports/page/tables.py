"""What the page's script needs in order to hide, sort and export a table's rows and columns."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import contests
from compsuite.reports.formats import as_csv, as_latex
from compsuite.reports.tables.layouts import heading
from compsuite.reports.tables.marks import FEW_RUNS, OFF_LENGTH, SIGNIFICANT
from compsuite.reports.tables.published import papers
from compsuite.reports.tables.scores import COUNTS
from compsuite.reports.tables.table import Column, Row, Table, printable, slug

_CSV_KEY = " ".join(
    [
        *(
            f"A 1 under :{mark.csv_name} stands for {mark.symbol}."
            for mark in (SIGNIFICANT, FEW_RUNS, OFF_LENGTH)
        ),
        "The column best lists a row's bold figures.",
    ]
)


def slice_of(column: Column, metrics: Collection[str]) -> str | None:
    """None for a column that is shown whichever slice is chosen."""
    return column.slice if column.group and (column.name in metrics or column.family == COUNTS) else None


def table_data(comparisons: Sequence[Comparison], tables: Sequence[Table]) -> list[dict[str, Any]]:
    metrics = comparisons[0].run.manifest.metrics
    compared = {(comparison.corpus, comparison.budget): comparison for comparison in comparisons}
    rivals = (list(contest.backends) for comparison in comparisons for contest in contests(comparison))
    described = []
    for table in tables:
        comparison = compared.get((table.corpus, table.budget), comparisons[0])
        described.append(
            {
                "name": slug([table.name, table.corpus, table.budget]),
                "rows": [
                    {"system": system and printable(system), "section": printable(row.section), "part": part}
                    for row, system, part in zip(
                        table.rows, _systems(table, comparison, rivals), _parts(table), strict=True
                    )
                ],
                "columns": [_column(table, column, comparison) for column in table.columns],
                "notes": [_subjects(note, table.rows, comparison) for note in table.small_print],
                "views": {
                    slice: [
                        _view(table, slice, on, metrics)
                        for on in ([False, True] if table.caption_without_intervals else [True])
                    ]
                    for slice in dict.fromkeys(
                        ["", *filter(None, (slice_of(c, metrics) for c in table.columns))]
                    )
                },
            }
        )
    return described


def _systems(table: Table, comparison: Comparison, rivals: Iterator[list[str]]) -> Sequence[str | None]:
    """The system of each row that has one. `rivals` gives those of the tables of back ends, in turn."""
    if table.name == "backends":
        return next(rivals)
    if table.name == "solvers":  # a back end that serves several systems is always shown
        users = [each for contest in contests(comparison) for each in contest.backends.items()]
        own = ([system for system, backend in users if backend == row.label] for row in table.rows)
        return [each[0] if len(each) == 1 else None for each in own]
    systems = comparison.run.manifest.systems
    return [
        row.name if row.kind == "published" or (row.origin and row.name in systems) else None
        for row in table.rows
    ]


def _parts(table: Table) -> list[int]:
    return [number for number, (_, rows) in enumerate(table.sections) for _ in rows]


def _switch(column: Column, metrics: Collection[str]) -> str | None:
    """The choice that shows or hides a column."""
    if column.system:
        return f"system {printable(column.system)}"
    return (name := slice_of(column, metrics)) and f"slice {name}"


def _column(table: Table, column: Column, comparison: Comparison) -> dict[str, Any]:
    manifest = comparison.run.manifest
    metric = manifest.metrics.get(column.name)
    best = metric.best if metric else "low" if column.family == "times" else "none"
    return {
        "switch": _switch(column, manifest.metrics),
        # A difference's sign says which system is ahead, so it counts.
        "best": "none" if best == "zero" and table.name == "differences" else best,
        "legend": printable(heading(comparison.run, column.name).legend) if metric else "",
    }


def _subjects(note: str, rows: Sequence[Row], comparison: Comparison) -> list[int]:
    """The rows that a note is about, and that it is hidden with. A note on the whole table has none."""
    if note == OFF_LENGTH.legend:
        return [place for place, row in enumerate(rows) if OFF_LENGTH.symbol in row.symbols]
    systems = {system for system, row in comparison.rows.items() if row.note == note}
    sections = {f"Published: {paper['short']}" for paper in papers() if paper["citation"] in note}
    return [place for place, row in enumerate(rows) if row.name in systems or row.section in sections]


def _view(table: Table, slice: str, intervals: bool, metrics: Collection[str]) -> dict[str, Any]:
    """The table's caption and exports with one slice, or with all if `slice` is empty."""

    def is_shown(column: Column) -> bool:
        return not slice or slice_of(column, metrics) in (None, slice)

    def shown(row: Row) -> Row:
        cells = {column: cell for column, cell in row.cells.items() if is_shown(column)}
        return replace(
            row, cells=cells if intervals else {c: replace(cell, interval=None) for c, cell in cells.items()}
        )

    caption = table.caption if intervals else str(table.caption_without_intervals)
    table = replace(
        table,
        caption=caption,
        columns=list(filter(is_shown, table.columns)),
        rows=list(map(shown, table.rows)),
    )
    # Where systems are columns, each gets a block of its own, so that it can be left out.
    systems = [system for system in dict.fromkeys(column.system for column in table.columns) if system]
    blocks = [table.only([c for c in table.columns if c.system in ("", system)]) for system in systems]
    latex = as_latex.pieces(table, blocks or as_latex.fitted_blocks(table), table.small_print)
    return {
        "caption": printable(caption),
        "csv": _csv(table),
        "latex": latex | {"systems": list(map(printable, systems))},
    }


def _csv(table: Table) -> dict[str, Any]:
    """The sheet's cells. Where systems are columns, a row has a record for each system."""
    rows = table.records or table.rows
    # The notes explain the letters too.
    sheet = as_csv.sheet([table]).assign(marks=[row.marks for row in rows])
    sheet["caption"] = as_csv.as_text(f"{table.title}. {table.caption}".strip())
    records: list[dict[str, Any]] = [{"row": place} for place in range(len(rows))]
    if table.records:
        places = {row.label: place for place, row in enumerate(table.rows)}
        records = [
            {"row": places[row[Column(table.stub, table.stub)].text], "system": printable(row.label)}
            for row in rows
        ]
    return {
        "header": list(sheet),
        "records": [record | {"cells": cells} for record, cells in zip(records, sheet.to_numpy().tolist())],
        "notes": [as_csv.as_text(note) for note in table.notes],
        "key": _CSV_KEY
        if any(cell.best or cell.mark for row in table.rows for cell in row.cells.values())
        else "",
    }
