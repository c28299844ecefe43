"""Tables as one sheet. Text that a spreadsheet would run as a formula gets an apostrophe before it."""

import math
from collections.abc import Sequence

import pandas as pd

from compsuite.reports.tables.marks import BY_SYMBOL
from compsuite.reports.tables.table import LETTERS, Cell, Row, Table, printable
from compsuite.results.sheets import shielded

_LAST = ["best", "note", "signature", "origin", "trained_on", "marks", "tuned_by", "caption"]
"""The last two are there only if a row has them."""


def render(tables: Sequence[Table]) -> str:
    return sheet(tables).to_csv(index=False, lineterminator="\n")


def sheet(tables: Sequence[Table]) -> pd.DataFrame:
    frame = pd.DataFrame([_record(table, row) for table in tables for row in table.records or table.rows])
    names = [*(name for name in frame if name not in _LAST), *(name for name in _LAST if name in frame)]
    return frame[names].fillna("")


def as_text(text: str) -> str:
    """A cell's content, which a spreadsheet will show as text."""
    return shielded(printable(text))


def _record(table: Table, row: Row) -> dict[str, str]:
    labels = {
        "table": table.name,
        "corpus": table.corpus,
        "budget": table.budget,
        "system" if table.records else table.stub: row.label,
        "kind": row.kind,
    }
    figures: dict[str, str] = {}
    best: list[str] = []
    for column, cell in row.cells.items():
        name = f"{column.name}:all" if column.full_name in (*labels, *_LAST) else column.full_name
        parts = _parts(cell)
        if table.in_paper and not table.records and cell.value is None:  # a dash
            parts = {"": ""}
        figures |= {as_text(name + part): text for part, text in parts.items()}
        if cell.best:
            best.append(name)
    labels |= {"best": " ".join(best), "note": row.section, "signature": table.signature}
    labels |= {"origin": row.origin, "trained_on": row.trained_on, "marks": row.marks.rstrip(LETTERS)}
    labels |= {"tuned_by": row.tuned_by} if row.tuned_by else {}
    labels |= {"caption": table.caption} if table.in_paper else {}
    return {name: as_text(text) for name, text in labels.items()} | figures


def _parts(cell: Cell) -> dict[str, str]:
    """The sheet's cells for one cell of a table, by the endings of their columns' names."""
    is_number = cell.value is not None and math.isfinite(cell.value)
    parts = {"": cell.text if is_number else as_text(cell.text)}
    if cell.sd:
        parts[":sd"] = cell.sd
    if cell.interval:
        parts[":low"], parts[":high"] = cell.interval if is_number else map(as_text, cell.interval)
    if cell.p is not None:
        parts[":p"] = f"{cell.p:.4g}"
    return parts | {f":{BY_SYMBOL[symbol].csv_name}": "1" for symbol in cell.mark}
