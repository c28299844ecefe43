"""One HTML page that needs no other file and no network."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from compsuite.core.errors import CompsuiteError
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import Options
from compsuite.reports.page.choice import choice_data
from compsuite.reports.page.plots import plot_data
from compsuite.reports.page.sentences import sentence_data
from compsuite.reports.page.tables import table_data
from compsuite.reports.plots import charts
from compsuite.reports.tables.table import Column, Table, printable

MAX_OUTPUTS = 500_000
_SCRIPTS = ["common", "choice", "tables", "exports", "sentences", "chart", "plots", "address", "events"]


def check_size(comparisons: Sequence[Comparison]) -> None:
    """Refuse a page that would be too large for a browser."""
    outputs = sum(len(comparison.systems) * len(comparison.sentences) for comparison in comparisons)
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(
            f"a page holds up to {MAX_OUTPUTS:,} outputs, and this one would have {outputs:,}; "
            "report fewer runs, run with --limit, or choose another --format"
        )


def render(comparisons: Sequence[Comparison], tables: Sequence[Table], options: Options) -> str:
    """The page's HTML, with its style, script and data inside it."""
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"printable": printable, "minus": lambda text: text.replace("-", "−")}
    environment.filters |= {"breakable": _breakable, "sd_lengths": _sd_lengths}
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    content = sentence_data(comparisons, options) | plot_data(charts.draw(comparisons, options, attention=1))
    content["choice"] = choice_data(comparisons, tables, options)
    content["tables"] = [table_data(table, comparisons, options) for table in tables]
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    page = environment.from_string(_asset("page.html")).render(
        name=comparisons[0].run.manifest.name,
        tables=tables,
        baseline=options.baseline,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=Markup(data.replace("<", r"\u003c")),
    )
    return page + "\n"


def _breakable(name: str) -> Markup:
    """A name as HTML that may wrap after a mark that parts its words, and nowhere else."""
    return Markup("<wbr>").join(re.split(r"(?<=[/_:,=])", printable(name)))


def _sd_lengths(table: Table) -> dict[Column, int]:
    """The characters in each column's longest standard deviation. All its cells leave that room, so figures line up."""
    return {column: max(len(row[column].sd) for row in table.rows) for column in table.columns}


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
