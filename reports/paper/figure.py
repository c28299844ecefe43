"""A figure for a paper: one of the plots, with the layout's labels, drawn at the size at which it is printed."""

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.citations.works import cited_by_table
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import Options
from compsuite.reports.paper.layout import FigureLayout, points
from compsuite.reports.plots import charts
from compsuite.reports.plots.errors import error_plots
from compsuite.reports.selection import only_labelled
from compsuite.reports.tables.errors import SHARES, error_tables
from compsuite.results.run import Results

_OF_A_METRIC = ("rate", "depth", "length", "time", "learning")


def paper_figure(run: Results, layout: FigureLayout) -> tuple[bytes, list[str]]:
    """The PDF, and the keys of the works behind it. The run has only the layout's corpus and budgets."""
    kind, metric = layout.kind, layout.metric
    labels = {line.name: line.label or line.name for line in layout.systems}
    if kind == "learning":  # a name stands for all its sizes
        sized = [row for row in run.manifest.rows if row.called in labels and row.training.size]
        others = {name: label for name, label in labels.items() if all(row.called != name for row in sized)}
        labels = others | {row.system: labels[row.called] for row in sized}
    run = only_labelled(run, labels)
    compared = comparisons(run, run.manifest.systems)
    if kind == "errors":
        if metric not in SHARES:
            raise unknown("metric for errors", str(metric), SHARES)
        tables = error_tables(compared, options := Options(errors=layout.errors or "tag"))
        plots = [
            plot for plot in error_plots(tables, run.manifest.systems) if plot.name[-1] == SHARES[metric]
        ]
    else:
        (options := Options([metric] if metric else [])).check(run)
        if layout.errors:
            raise CompsuiteError(f"errors is for the kind of that name; leave it out for {kind}")
        if metric and (kind not in _OF_A_METRIC or metric != options.headline(run, layout.corpus)):
            raise CompsuiteError(f"{kind} cannot show {metric} on {layout.corpus}; leave out the metric")
        plots = [plot for plot in charts.draw(compared, options, attention=1) if plot.name[0] == kind]
    if not plots:
        raise CompsuiteError(f"these systems have no data for a plot of {kind}; choose others")
    if len(plots) > 1:
        stems = ", ".join(plot.stem for plot in plots)
        raise CompsuiteError(f"this gives {len(plots)} plots ({stems}); give one budget, or fewer systems")
    return plots[0].for_paper(points(layout.width)), cited_by_table(compared[0], options.metrics, [])
