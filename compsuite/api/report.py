"""`report`: from runs to tables, and from tables to a format."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from compsuite.api import report_files
from compsuite.core.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.core.files import check_spared
from compsuite.reports.comparison import Comparison, comparisons
from compsuite.reports.formats import as_csv, as_html, as_latex, as_markdown, as_text
from compsuite.reports.options import RESAMPLES, Options
from compsuite.reports.paper.layout import layout_file, read_layout
from compsuite.reports.paper.table import PaperTable
from compsuite.reports.rows import only_systems, resolve
from compsuite.reports.tables.backends import backend_tables, curve_tables
from compsuite.reports.tables.examples import example_tables
from compsuite.reports.tables.published import published_names
from compsuite.reports.tables.scores import ScoreTables
from compsuite.reports.tables.table import Table
from compsuite.results import folder as run_folder
from compsuite.results.merge import merge
from compsuite.results.run import Results

Source = Results | str | PathLike[str]
_RENDERERS = {
    "text": as_text,
    "csv": as_csv,
    "latex": as_latex,
    "markdown": as_markdown,
    "html-table": as_html,
}
FORMATS = (*_RENDERERS, "html", "plots")


@refusing_bad_paths()
def report(
    *runs: Source | Sequence[Source],
    format: str = "text",
    metrics: Sequence[str] | None = None,
    baseline: str | None = None,
    examples: int = 0,
    out: str | PathLike[str] | None = None,
    slices: Sequence[str] | None = None,
    intervals: bool = False,
    resamples: int = RESAMPLES,
    budgets: Sequence[str] | None = None,
    systems: Sequence[str] | None = None,
    layout: str | PathLike[str] | None = None,
    shared_sentences: bool = False,
) -> str:
    """Report on runs or their folders, merged into one table for each corpus and budget.

    Returns the report, and also writes it to `out` if that is given. The format `plots` needs a folder as
    `out`, and returns the paths that it wrote, one to a line. `systems` chooses and orders the rows. With
    `layout` the report is one table for a paper, of the stored baselines if no runs are given.
    `shared_sentences` lets a run with a limit cut the layout's other rows to its own sentences.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if layout is not None:
        if format == "plots" or metrics or slices or budgets or systems or examples:
            raise CompsuiteError(
                "a layout gives one table and chooses its rows and columns; "
                "leave out --metric, --slice, --budget, --system, --examples and --format plots"
            )
        return _paper(
            runs, layout, format, Options((), (), baseline, intervals, resamples), out, shared_sentences
        )
    if format == "plots" and out is None:
        raise CompsuiteError("plots are written as files; give --out a folder for them")
    opened = _open(runs)
    if out is not None:
        report_files.check_out(Path(out), opened, folder=format == "plots")
    run = merge(_at_budgets(opened, _names(budgets)))
    chosen, baseline = (
        [resolve(name, run) for name in _names(systems)],
        baseline and resolve(baseline, run, "baseline"),
    )
    run = only_systems(run, chosen, baseline) if chosen else run
    options = Options(
        _names(metrics), _names(slices), baseline, intervals or format == "html", resamples, examples
    )
    options.check(run)
    compared = comparisons(run, chosen)
    if format == "plots":
        return _write_plots(compared, options, Path(out or ""), opened)
    if format == "html":
        from compsuite.reports.page import document  # it loads matplotlib, which tables do without

        document.check_size(compared)
        text = document.render(compared, _tables(compared, options), options)
    else:
        text = _RENDERERS[format].render(_tables(compared, options))
    if out is not None:
        report_files.write({Path(out): text.encode()}, opened)
    return text


def _paper(
    sources: Sequence[Source | Sequence[Source]],
    source: str | PathLike[str],
    format: str,
    options: Options,
    out: str | PathLike[str] | None,
    shared_sentences: bool,
) -> str:
    layout = read_layout(file := layout_file(source))
    if any(each not in ([], ()) for each in sources):
        runs = _open(sources)
    else:
        cells = dict.fromkeys((group.corpus, group.budget) for group in layout.columns)
        runs = [_stored(*cell, layout.names) for cell in cells]
    if out is not None:
        check_spared(Path(out), [file])
        report_files.check_out(Path(out), runs, folder=False)
    shown = _at_budgets(runs, [group.budget for group in layout.columns])
    for corpus in () if shared_sentences else {group.corpus for group in layout.columns}:
        records = [run.manifest.corpora[corpus] for run in shown if corpus in run.manifest.corpora]
        if len(sizes := {record.sentences for record in records}) > 1 and any(
            each.limited for each in records
        ):
            raise CompsuiteError(
                f"a run has only the first {min(sizes):,} of {max(sizes):,} {corpus} sentences, and would change every "
                "other row; run it with no --limit, or give --shared-sentences to cut all rows to those"
            )
    table = PaperTable(merge(shown), layout, options, bold=format not in ("text", "csv")).table()
    text = as_html.document([table]) if format == "html" else _RENDERERS[format].render([table])
    if out is not None:
        report_files.write({Path(out): text.encode()}, runs)
    return text


def _stored(corpus: str, budget: str, names: Sequence[str]) -> Results:
    from compsuite.matrix.baselines.rows import (  # a report on folders needs no corpus code
        listing,
        stored_results,
    )
    from compsuite.matrix.experiment_values import validate

    rows, names = listing(), [name.removesuffix(" (stored)").removesuffix(" (authors)") for name in names]
    known = [*rows["system"].unique(), *(name.removesuffix(" (published)") for name in published_names())]
    for name in (name for name in names if name.removesuffix(" (published)") not in known):
        raise unknown("stored baseline", name, known)
    there = set(rows["system"][(rows["corpus"] == corpus) & (rows["budget"] == budget)])
    systems = [name for name in names if name in there]
    return stored_results(
        validate({"name": "baselines", "corpora": corpus, "budgets": budget, "systems": systems})
    )


def _at_budgets(runs: Sequence[Results], budgets: Sequence[str]) -> list[Results]:
    """Rows at other budgets are left out before the merge, so that their names clash with none."""
    known = list(dict.fromkeys(row.budget for run in runs for row in run.manifest.rows))
    for budget in (budget for budget in budgets if budget not in known):
        raise unknown("budget", budget, known)
    kept = [run.only([row for row in run.manifest.rows if row.budget in (budgets or known)]) for run in runs]
    return [run for run in kept if run.manifest.rows]


def _tables(compared: Sequence[Comparison], options: Options) -> list[Table]:
    tables = [
        table
        for comparison in compared
        for table in [
            *ScoreTables(comparison, options).tables(),
            *backend_tables(comparison),
            *example_tables(comparison, options),
        ]
    ]
    shown = {row.name for table in tables for row in table.rows}
    for name in (name for name in compared[0].chosen if name not in shown):
        warnings.warn(
            f"{name.removesuffix(' (published)')} has no figure for these corpora, budgets and metrics",
            stacklevel=1,
        )
    return tables


def _write_plots(
    compared: Sequence[Comparison], options: Options, folder: Path, runs: Sequence[Results]
) -> str:
    from compsuite.reports.plots import charts

    files: dict[Path, bytes] = {}
    stems: Counter[str] = Counter()
    for plot in charts.draw(compared, options):
        stems[plot.stem] += 1
        stem = plot.stem if stems[plot.stem] == 1 else f"{plot.stem}__{stems[plot.stem]}"
        files |= {folder / f"{stem}.{kind}": plot.encode(kind) for kind in ("pdf", "png")}
    if tables := [table for comparison in compared for table in backend_tables(comparison)]:
        files[folder / "profile.csv"] = as_csv.render(
            [*tables, *(t for each in compared for t in curve_tables(each))]
        ).encode()
        files[folder / "profile.tex"] = as_latex.render(tables).encode()
    report_files.write(files, runs)
    return "".join(f"{path}\n" for path in files)


def _open(sources: Iterable[Source | Sequence[Source]]) -> list[Results]:
    runs = []
    for source in (
        each for given in sources for each in (given if isinstance(given, list | tuple) else [given])
    ):
        if not isinstance(source, Results | str | PathLike):
            raise CompsuiteError(
                f"cannot report on {type(source).__name__} objects; give runs or their folders"
            )
        runs.append(source if isinstance(source, Results) else run_folder.read(Path(source)))
    if not runs:
        raise CompsuiteError(
            "there is nothing to report; give a folder that `compsuite run` or `score` wrote"
        )
    return runs


def _names(given: Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given or ()))
