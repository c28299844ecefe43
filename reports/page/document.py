"""One HTML page that needs no other file and no network."""

from __future__ import annotations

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
from compsuite.reports.page.choice import choice_data, first_systems
from compsuite.reports.page.plots import plot_data, recolouring
from compsuite.reports.page.sentences import sentence_data
from compsuite.reports.page.tables import table_data
from compsuite.reports.plots import charts
from compsuite.reports.statistics import ALPHA
from compsuite.reports.tables.marks import FEW_RUNS, SIGNIFICANT
from compsuite.reports.tables.table import Table, printable

MAX_OUTPUTS = 500_000
_SCRIPTS = ["common", "choice", "tables", "exports", "sentences", "chart", "plots", "address"]


def check_size(comparisons: Sequence[Comparison]) -> None:
    outputs = sum(len(comparison.systems) * len(comparison.sentences) for comparison in comparisons)
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(
            f"a page holds up to {MAX_OUTPUTS:,} outputs, and this one would have {outputs:,}; "
            "report fewer runs, run with --limit, or choose another --format"
        )


def render(comparisons: Sequence[Comparison], tables: Sequence[Table], options: Options) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"printable": printable, "minus": lambda text: text.replace("-", "−")}
    environment.filters["breakable"] = _breakable
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    plots = charts.draw(comparisons, options, attention=1)
    first = first_systems(comparisons, options)
    colours = recolouring(comparisons[0].run.manifest.systems, first)
    content = sentence_data(comparisons, options) | {
        "choice": choice_data(comparisons, tables, first),
        "tables": table_data(comparisons, tables),
        "plots": [plot_data(plot, colours) for plot in plots],
    }
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    page = environment.from_string(_asset("page.html")).render(
        name=comparisons[0].run.manifest.name,
        tables=tables,
        plots=plots,
        significant=SIGNIFICANT,
        few_runs=FEW_RUNS,
        baseline=options.baseline,
        alpha=ALPHA,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=Markup(data.replace("<", r"\u003c")),
    )
    return page + "\n"


def _breakable(name: str) -> Markup:
    """A name may go on to another line after a mark that parts its words, and nowhere else."""
    return Markup("<wbr>").join(re.split(r"(?<=[/_:,=])", printable(name)))


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
