"""The table of errors for a paper: the layout's systems under their labels, in one float."""

from dataclasses import replace

from compsuite.core.errors import CompsuiteError
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import Options
from compsuite.reports.paper.layout import PaperLayout, points
from compsuite.reports.paper.table import full_caption
from compsuite.reports.rows import only_labelled, only_trained_on
from compsuite.reports.tables.errors import error_tables
from compsuite.reports.tables.table import Float, Table
from compsuite.results.run import Results


def error_table(run: Results, layout: PaperLayout, options: Options) -> Table:
    """The run has only the layout's corpus and budget."""
    [group], baseline = layout.columns, options.baseline or layout.baseline
    labels = {entry.name: entry.label or entry.name for rows in layout.rows for entry in rows.systems}
    if baseline and baseline not in labels:
        raise CompsuiteError(f"the baseline {baseline} is not among the rows; add it to them")
    run = only_labelled(only_trained_on(run, group.train), labels)
    options = Options((), [group.slice], baseline and labels[baseline], errors=layout.errors, top=layout.top)
    options.check(run)
    [table] = error_tables(comparisons(run, run.manifest.systems), options)
    caption = full_caption(layout, " ".join([table.caption, *table.notes]))
    return replace(
        table, title="", caption=caption, notes=(), in_paper=Float(points(layout.width), layout.label)
    )
