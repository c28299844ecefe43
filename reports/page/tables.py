"""What the page's script needs in order to hide, sort and export a table's rows and columns."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from compsuite.reports.comparison import Comparison
from compsuite.reports.formats import as_csv, as_latex
from compsuite.reports.options import Options
from compsuite.reports.tables.columns import heading
from compsuite.reports.tables.marks import MARKS, PUBLISHED
from compsuite.reports.tables.table import Column, Table, printable, slug

_ON_FIGURES = [mark for mark in MARKS if not mark.has_heading and mark is not PUBLISHED]
_CSV_KEY = [f"A 1 under :{mark.csv_name} stands for {mark.symbol}." for mark in _ON_FIGURES]
_CSV_KEY.append("The column best lists a row's bold figures.")


def slices_of(table: Table) -> list[str]:
    """The slices that a reader can choose between in a table. Empty if it has only one."""
    slices = list(dict.fromkeys(column.slice for column in table.columns))
    return slices if len(slices) > 1 else []


def table_data(table: Table, comparisons: Sequence[Comparison], options: Options) -> dict[str, Any]:
    """A table's rows, columns and notes, and its views: for each slice, one without intervals and one with."""
    comparison = next(
        (c for c in comparisons if (c.corpus, c.budget) == (table.corpus, table.budget)), comparisons[0]
    )
    versions = [_without_intervals(table), table] if table.caption_without_intervals else [table]
    return {
        "name": slug([table.name, table.corpus, table.budget]),
        "rows": [
            {"system": printable(row.system), "section": number}
            for number, (_, rows) in enumerate(table.sections)
            for row in rows
        ],
        "columns": [_column(table, column, comparison, options) for column in table.columns],
        "notes": [_rows_of_note(table, note) for note in table.small_print],
        "views": {slice: [_view(each, slice) for each in versions] for slice in ["", *slices_of(table)]},
    }


def _column(table: Table, column: Column, comparison: Comparison, options: Options) -> dict[str, Any]:
    """How a column is sorted and explained. Where a metric is best near zero, `ideal` is the figure that means zero."""
    data: dict[str, Any] = {
        "name": column.name,
        "system": printable(column.system),
        "best": column.best,
        "ideal": 0,
    }
    if column.name in comparison.run.manifest.metrics:
        data["legend"] = printable(heading(comparison.run, column.name).legend)
    if table.name == "differences" and column.best == "zero":
        data["ideal"] = -np.nan_to_num(comparison.mean(str(options.baseline), column.name, column.slice))
    return data


def _rows_of_note(table: Table, note: str) -> list[int]:
    """The rows that a note is about, and that it is hidden with. A note on the whole table has none."""
    symbols = {mark.symbol for mark in MARKS if note in (mark.legend, mark.advice)}
    return [place for place, row in enumerate(table.rows) if row.note == note or symbols & set(row.symbols)]


def _without_intervals(table: Table) -> Table:
    rows = [replace(row, cells={c: replace(row[c], interval=None) for c in row.cells}) for row in table.rows]
    return replace(table, caption=str(table.caption_without_intervals), rows=rows)


def _view(whole: Table, slice: str) -> dict[str, Any]:
    """The rows, columns, caption and exports of one slice of a table, or of all if `slice` is empty."""
    columns = [place for place, column in enumerate(whole.columns) if slice in ("", column.slice)]
    rows = [
        replace(row, cells={c: row[c] for c in row.cells if slice in ("", c.slice)}) for row in whole.rows
    ]
    table = replace(whole, columns=[whole.columns[place] for place in columns], rows=rows)
    # Where systems are columns, each gets a block of its own, so that it can be left out.
    systems = [system for system in dict.fromkeys(column.system for column in table.columns) if system]
    blocks = [table.only([c for c in table.columns if c.system in ("", system)]) for system in systems]
    latex = as_latex.pieces(table, blocks or as_latex.fitted_blocks(table))
    return {
        "rows": [place for place, row in enumerate(rows) if row.cells],
        "columns": columns,
        "caption": printable(table.caption),
        "csv": _csv(table),
        "latex": latex | {"systems": list(map(printable, systems))},
    }


def _csv(table: Table) -> dict[str, Any]:
    """A table's sheet, with each row's records. Where systems are columns, a row has a record for each in turn."""
    rows = table.records or table.rows
    sheet = as_csv.sheet([table]).assign(
        marks=[row.marks for row in rows]
    )  # with the letters, as the notes have them
    sheet["caption"] = as_csv.as_text(f"{table.title}. {table.caption}".strip())
    records = [
        {"system": printable(row.system), "cells": cells}
        for row, cells in zip(rows, sheet.to_numpy().tolist())
    ]
    is_marked = any(cell.best or cell.mark for row in table.rows for cell in row.cells.values())
    return {
        "header": list(sheet),
        "records": np.reshape(np.array(records), (len(table.rows), -1)).tolist(),
        "notes": [as_csv.as_text(note) for note in table.notes],
        "key": _CSV_KEY if is_marked else [],
    }
