"""A table of errors, as one plot of wrong drops and one of wrong keeps."""

from collections.abc import Sequence
from typing import Any

from compsuite.reports.plots import drawing
from compsuite.reports.plots.drawing import Plot
from compsuite.reports.tables.errors import SHARES
from compsuite.reports.tables.table import Table


def error_plots(tables: Sequence[Table], systems: Sequence[str]) -> list[Plot]:
    """`systems` are all of the run's, which decide the colours."""
    with drawing.style():
        return [_plot(table, share, systems) for table in tables for share in SHARES]


def _plot(table: Table, share: str, systems: Sequence[str]) -> Plot:
    rows, what = table.rows, share.replace("_", " ")
    axes = drawing.new_axes(table.title, f"{table.stub} (number of words)", f"{what} (% of words)")
    for column in (column for column in table.columns if column.system and column.label == SHARES[share]):
        look: dict[str, Any] = drawing.pen(systems.index(column.system)) | {"linestyle": ""}
        drawing.series(axes, range(len(rows)), [row[column].value for row in rows], column.group, **look)
    labels = [f"{drawing.label(row.label)} ({row[table.columns[0]].text})" for row in rows]
    axes.set_xticks(range(len(rows)), labels, fontsize=6, rotation=90)
    name = [table.name, table.corpus, table.budget, SHARES[share]]
    return drawing.finish(axes, name, f"{what.capitalize()} by {table.stub}.")
