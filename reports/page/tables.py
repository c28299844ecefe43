"""What the page's script needs in order to hide, sort and export a table's rows and columns."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import contests
from compsuite.reports.formats import as_csv, as_latex
from compsuite.reports.formats.latex_text import FALLBACK, FALLBACK_DEFINITION, ems, escape
from compsuite.reports.tables.layouts import heading
from compsuite.reports.tables.marks import FEW_RUNS, OFF_LENGTH, SIGNIFICANT
from compsuite.reports.tables.published import papers
from compsuite.reports.tables.scores import COUNTS
from compsuite.reports.tables.table import Cell, Column, Row, Table, printable, slug

_ON_INTERVALS = re.compile(r" Brackets hold [^.]*\.")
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


def has_optional_intervals(table: Table) -> bool:
    """Whether its intervals can be switched off. Those of a table of differences are its point."""
    return bool(_ON_INTERVALS.search(table.caption))


def table_data(comparisons: Sequence[Comparison], tables: Sequence[Table]) -> list[dict[str, Any]]:
    run = comparisons[0].run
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
                        table.rows, _systems(table, run.manifest.systems, rivals), _parts(table), strict=True
                    )
                ],
                "columns": [_column(table, column, comparison) for column in table.columns],
                "notes": [_subjects(note, table.rows, comparison) for note in _small_print(table)],
                "optional": has_optional_intervals(table),
                "captions": list(map(printable, _captions(table))),
                "marked": any(cell.best or cell.mark for row in table.rows for cell in row.cells.values()),
                "csv": _csv(table, run.manifest.metrics),
                "latex": _latex(table),
            }
        )
    return described


def _systems(table: Table, systems: Collection[str], rivals: Iterator[list[str]]) -> Sequence[str | None]:
    """The system of each row that has one. `rivals` gives those of the tables of back ends, in turn."""
    if table.name == "backends":
        return next(rivals)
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


def _small_print(table: Table) -> list[str]:
    return [*table.notes, *[table.signature] * bool(table.signature)]


def _subjects(note: str, rows: Sequence[Row], comparison: Comparison) -> list[int]:
    """The rows that a note is about, and that it is hidden with. A note on the whole table has none."""
    if note == OFF_LENGTH.legend:
        return [place for place, row in enumerate(rows) if OFF_LENGTH.symbol in row.symbols]
    systems = {system for system, row in comparison.rows.items() if row.note == note}
    sections = {f"Published: {paper['short']}" for paper in papers() if paper["citation"] in note}
    return [place for place, row in enumerate(rows) if row.name in systems or row.section in sections]


def _captions(table: Table) -> list[str]:
    """With the intervals off, and on."""
    return [_ON_INTERVALS.sub("", table.caption), table.caption]


def _csv(table: Table, metrics: Collection[str]) -> dict[str, Any]:
    """The sheet's cells. `switches` has, for each choice, the fields that it shows or hides."""
    header, *lines = _sheet(table)
    places = {row.label: place for place, row in enumerate(table.rows)}
    records = []
    for place, (row, cells) in enumerate(zip(table.records or table.rows, lines)):
        cells[header.index("marks")] = row.marks  # the notes explain the letters too
        record: dict[str, Any] = {"cells": cells, "row": place}
        if table.records:
            label = row[Column(table.stub, table.stub)].text
            record |= {"row": places[label], "switch": f"system {printable(row.label)}"}
        records.append(record)
    switches = {}
    for name in filter(None, dict.fromkeys(slice_of(column, metrics) for column in table.columns)):
        own = [
            {c: cell for c, cell in row.cells.items() if slice_of(c, metrics) == name} for row in table.rows
        ]
        switches[f"slice {name}"] = sorted(_fields(table, own) - _fields(table, [{}]))
    if has_optional_intervals(table):
        plain = [
            {column: replace(cell, interval=None) for column, cell in row.cells.items()} for row in table.rows
        ]
        whole = _fields(table, [row.cells for row in table.rows])
        switches["intervals"] = sorted(whole - _fields(table, plain))
    return {
        "header": header,
        "records": records,
        "switches": switches,
        "captions": [as_csv.as_text(f"{table.title}. {caption}".strip()) for caption in _captions(table)],
        "notes": [as_csv.as_text(note) for note in table.notes],
        "key": _CSV_KEY,
    }


def _fields(table: Table, cells: Sequence[dict[Column, Cell]]) -> set[str]:
    """The headings of the sheet whose rows have these cells."""
    return set(_sheet(replace(table, rows=[Row("", own) for own in cells]))[0])


def _sheet(table: Table) -> list[list[str]]:
    sheet = io.StringIO(as_csv.render([table]))
    return pd.read_csv(sheet, header=None, dtype=str, keep_default_na=False).to_numpy().tolist()


def _latex(table: Table) -> dict[str, Any]:
    """All text is escaped here, with its width in ems, so that the script has only to join it."""

    def text(words: str, *, breakable: bool = False) -> dict[str, Any]:
        return {"source": escape(words, breakable=breakable), "ems": round(ems(words), 1)}

    return as_latex.pieces(table) | {
        "columns": [{"label": escape(column.label), "group": text(column.group)} for column in table.columns],
        "stub": table.stub.capitalize(),
        "prose": table.prose is not None,
        "sections": [text(section) for section, _ in table.sections],
        "title": text(f"Corpus {table.title}", breakable=True),
        "captions": [text(caption, breakable=True) for caption in _captions(table)],
        "notes": [text(note, breakable=True) for note in _small_print(table)],
        "fallback": [FALLBACK, FALLBACK_DEFINITION],
    }
