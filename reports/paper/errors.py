"""The table of errors for a paper: the layout's systems under their labels, in one float."""

from compsuite.core.errors import CompsuiteError
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import Options
from compsuite.reports.paper.caption import as_float
from compsuite.reports.paper.layout import PaperLayout
from compsuite.reports.selection import only_labelled, only_trained_on
from compsuite.reports.tables.errors import error_tables
from compsuite.reports.tables.table import Table
from compsuite.results.run import Results


def error_table(run: Results, layout: PaperLayout, options: Options) -> Table:
    """A layout's table of errors, from a run that has only the layout's corpus and budget."""
    [group], baseline = layout.columns, options.baseline or layout.baseline
    labels = {entry.name: entry.label or entry.name for entry in layout.entries}
    if baseline and baseline not in labels:
        raise CompsuiteError(f"the baseline {baseline} is not among the rows; add it to them")
    run = only_labelled(only_trained_on(run, group.train), labels)
    options = Options((), [group.slice], baseline and labels[baseline], errors=layout.errors, top=layout.top)
    options.check(run)
    compared = comparisons(run, run.manifest.systems)
    [table] = error_tables(compared, options)
    return as_float(table, layout, compared)
