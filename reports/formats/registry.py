"""The formats of a report, by the names that `--format` takes."""

from collections.abc import Callable, Sequence

from compsuite.reports.formats import as_bibtex, as_csv, as_html, as_latex, as_markdown, as_text
from compsuite.reports.tables.table import Table

RENDERERS: dict[str, Callable[[Sequence[Table]], str]] = {
    "text": as_text.render,
    "csv": as_csv.render,
    "latex": as_latex.render,
    "markdown": as_markdown.render,
    "html-table": as_html.render,
    "bibtex": as_bibtex.render,
}
"""The formats that are made from tables alone."""
FORMATS = (*RENDERERS, "html", "plots")
