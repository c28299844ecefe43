"""A table of errors, as one plot of wrong drops and one of wrong keeps."""

from collections.abc import Sequence

from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.series import Axis, Series
from compsuite.reports.tables.errors import SHARES
from compsuite.reports.tables.table import Table


def error_plots(tables: Sequence[Table], systems: Sequence[str]) -> list[Plot]:
    """Two plots for each table. `systems` are all of the run's, which decide the pens."""
    return [_plot(table, share, systems) for table in tables for share in SHARES]


def _plot(table: Table, share: str, systems: Sequence[str]) -> Plot:
    rows, what = table.rows, share.replace("_", " ")
    series = [
        Series(
            c.group, range(len(rows)), [row[c].value for row in rows], systems.index(c.system), style="points"
        )
        for c in table.columns
        if c.name == f"{c.system}:{share}"
    ]
    ticks = list(enumerate(f"{row.label} ({row[table.columns[0]].text})" for row in rows))
    x = Axis(f"{table.stub} (number of words)", ticks=ticks, crowded=True)
    name = [table.name, table.corpus, table.budget, SHARES[share]]
    return Plot(
        name, table.title, f"{what.capitalize()} by {table.stub}.", x, Axis(f"{what} (% of words)"), series
    )
