"""One HTML page that needs no other file and no network."""

from __future__ import annotations

import base64
import hashlib
import json
import math
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from compsuite.core.compressor import FAILURES
from compsuite.core.errors import CompsuiteError
from compsuite.reports.comparison import Comparison, first_seed
from compsuite.reports.formats import as_csv, as_latex
from compsuite.reports.options import Options
from compsuite.reports.plots import charts
from compsuite.reports.statistics import ALPHA
from compsuite.reports.tables.layouts import figure, heading
from compsuite.reports.tables.marks import OF_TWO_RUNS, SIGNIFICANT
from compsuite.reports.tables.table import Table, printable, slug
from compsuite.results.summary import FLAGS, REPAIRED

MAX_OUTPUTS = 500_000
_REMARKS = [*FLAGS, REPAIRED]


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
    script = "\n".join(map(_asset, ("common.js", "tables.js", "sentences.js", "plots.js", "address.js")))
    exports = [
        {"name": slug([t.name, t.corpus, t.budget]), "csv": as_csv.render([t]), "tex": as_latex.render([t])}
        for t in tables
    ]
    data = json.dumps(
        _browser_data(comparisons, options) | {"exports": exports}, ensure_ascii=False, separators=(",", ":")
    )
    drawn = charts.draw(comparisons, options, attention=1)
    page = environment.from_string(_asset("page.html")).render(
        name=comparisons[0].run.manifest.name,
        tables=tables,
        plots=[(plot, _base64(plot.encode("svg"))) for plot in drawn],
        dagger=SIGNIFICANT,
        diamond=OF_TWO_RUNS,
        baseline=options.baseline,
        alpha=ALPHA,
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        data=Markup(data.replace("<", r"\u003c")),
    )
    return page + "\n"


def _breakable(name: str) -> Markup:
    """A name may go on to another line after a mark that parts its words, and nowhere else."""
    return Markup("<wbr>").join(re.split(r"(?<=[/_:,=])", printable(name)))


def _browser_data(comparisons: Sequence[Comparison], options: Options) -> dict[str, Any]:
    """Each corpus's words are stored once; an output is a mask over them."""
    corpora = {
        comparison.corpus: [
            {"id": row.id, "words": row.words, "references": list(map(_bits, row.references))}
            for row in comparison.sentences.itertuples()
        ]
        for comparison in comparisons
    }
    return {"corpora": corpora, "comparisons": [_comparison_data(each, options) for each in comparisons]}


def _comparison_data(comparison: Comparison, options: Options) -> dict[str, Any]:
    run, corpus = comparison.run, comparison.corpus
    metrics = list(dict.fromkeys([options.headline(run, corpus), *options.metrics_for(run, corpus)]))
    outputs, scores = (
        first_seed(frame).set_index(["system", "id"]) for frame in (comparison.outputs, comparison.scores)
    )
    ids, systems = comparison.sentences["id"], []
    for system in comparison.systems:
        own, scored = outputs.loc[system].loc[ids], scores.loc[system].loc[ids]
        flags = scored.reindex(columns=_REMARKS, fill_value=0).itertuples(index=False)
        systems.append(
            {
                "name": printable(system),
                "section": comparison.section(system),
                "outputs": [_output(*pair) for pair in zip(own.itertuples(), flags)],
                "scores": [
                    [figure(v, run, m, corpus) if math.isfinite(v) else "" for v in scored[m]]
                    for m in metrics
                ],
            }
        )
    described = [{"label": heading(run, m).label, "best": run.manifest.metrics[m].best} for m in metrics]
    return {"title": comparison.title, "corpus": corpus, "metrics": described, "systems": systems}


def _output(output: Any, flags: Sequence[int]) -> dict[str, str]:
    shown = {"keep": _bits(output.keep)} if isinstance(output.keep, list) else {"text": output.text}
    remarks = [name.replace("_", " ") for name, flag in zip(_REMARKS, flags) if flag]
    if output.status in FAILURES:
        remarks.append(output.error if isinstance(output.error, str) else output.status)
    return shown | {"remark": ", ".join(remarks)} if remarks else shown


def _bits(mask: Sequence[int]) -> str:
    return "".join(map(str, mask))


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
