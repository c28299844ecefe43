"""`report`: from runs to tables, and from tables to a format."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from compsuite.api import report_files
from compsuite.api.given_runs import Source, listed, only_at, open_runs
from compsuite.core.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.core.files import StrPath, check_spared
from compsuite.reports.comparison import Comparison, comparisons
from compsuite.reports.formats import as_csv, as_html, as_latex
from compsuite.reports.formats.registry import FORMATS, RENDERERS
from compsuite.reports.options import RESAMPLES, Options
from compsuite.reports.paper.errors import error_table
from compsuite.reports.paper.layout import PaperLayout, layout_file, read_layout
from compsuite.reports.paper.table import PaperTable
from compsuite.reports.ratings.correlations import correlation_tables
from compsuite.reports.ratings.rated import with_ratings, without_reference
from compsuite.reports.rows import only_systems, resolve
from compsuite.reports.tables.backends import backend_tables, curve_tables
from compsuite.reports.tables.errors import error_tables
from compsuite.reports.tables.examples import example_tables
from compsuite.reports.tables.published import published_names
from compsuite.reports.tables.scores import ScoreTables
from compsuite.reports.tables.table import Table
from compsuite.results.merge import merge
from compsuite.results.run import Results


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
    errors: str | None = None,
    top: int | None = None,
    ratings: StrPath | None = None,
) -> str:
    """Report on runs or their folders, merged into one table for each corpus and budget.

    Returns the report, and also writes it to `out` if that is given. The format `plots` needs a folder as
    `out`, and returns the paths that it wrote, one to a line. `systems` chooses and orders the rows. With
    `layout` the report is one table for a paper, of the stored baselines if no runs are given.
    `shared_sentences` lets a run with a limit cut the layout's other rows to its own sentences. `errors` adds
    a table of wrong drops and keeps by `tag` or by `relation`, with `top` rows, or 12. `ratings` is a folder of
    filled sheets, or a CSV of ratings, whose scales become the metrics `rating:NAME`.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    ratings = None if ratings is None else Path(ratings).expanduser()
    if out is not None and ratings is not None:
        check_spared(Path(out), [ratings])
    if layout is not None:
        if (
            format == "plots"
            or metrics
            or slices
            or budgets
            or systems
            or examples
            or (errors, top) != (None, None)
        ):
            raise CompsuiteError(
                "a layout gives one table and chooses its rows and columns; "
                "leave out --metric, --slice, --budget, --system, --examples, --errors, --top and --format plots"
            )
        options = Options((), (), baseline, intervals, resamples)
        return _paper(runs, layout, format, options, out, shared_sentences, ratings)
    if format == "plots" and out is None:
        raise CompsuiteError("plots are written as files; give --out a folder for them")
    opened = open_runs(runs, listed(budgets))
    if out is not None:
        report_files.check_out(Path(out), opened, folder=format == "plots")
    run = _rated(merge(only_at(opened, "budget", listed(budgets))), ratings)
    chosen, baseline = (
        [resolve(name, run) for name in listed(systems)],
        baseline and resolve(baseline, run, "baseline"),
    )
    run = only_systems(run, chosen, baseline) if chosen else run
    options = Options(
        listed(metrics),
        listed(slices),
        baseline,
        intervals or format == "html",
        resamples,
        examples,
        errors=errors,
        top=top,
    )
    options.check(run)
    if not (made := without_reference(run)).manifest.rows:
        raise CompsuiteError("the only row is the reference; name a system of the runs too")
    compared = comparisons(made, chosen)
    # A rated reference has no outputs and no other figure, so it stands only in tables of ratings.
    shows_ratings = not options.metrics or any(map(compared[0].is_rating, options.metrics))
    scored = comparisons(run, chosen) if shows_ratings and run is not made else compared
    if format == "plots":
        return _write_plots(compared, options, Path(out or ""), opened)
    if format == "html":
        from compsuite.reports.page import document  # it loads matplotlib, which tables do without

        document.check_size(compared)
        text = document.render(compared, _tables(scored, compared, options), options)
    else:
        text = RENDERERS[format](_tables(scored, compared, options))
    if out is not None:
        report_files.write({Path(out): text.encode()}, opened)
    return text


def folder_tables(run: Results) -> dict[str, str]:
    """The tables of a run's folder, by file name. They are built once for both formats."""
    compared = comparisons(merge([run]), [])
    tables = _tables(compared, compared, Options())
    return {"table.csv": as_csv.render(tables), "table.tex": as_latex.render(tables)}


def _paper(
    sources: Sequence[Source | Sequence[Source]],
    source: str | PathLike[str],
    format: str,
    options: Options,
    out: str | PathLike[str] | None,
    shared_sentences: bool,
    ratings: Path | None,
) -> str:
    layout = read_layout(file := layout_file(source))
    if any(each not in ([], ()) for each in sources):
        runs = open_runs(sources, [group.budget for group in layout.columns])
    else:
        cells = dict.fromkeys((group.corpus, group.budget) for group in layout.columns)
        runs = [_stored(*cell, layout.names) for cell in cells]
    if out is not None:
        check_spared(Path(out), [file])
        report_files.check_out(Path(out), runs, folder=False)
    table = paper_table(runs, layout, options, shared_sentences, ratings, bold=format not in ("text", "csv"))
    text = as_html.document([table]) if format == "html" else RENDERERS[format]([table])
    if out is not None:
        report_files.write({Path(out): text.encode()}, runs)
    return text


def paper_table(
    runs: Sequence[Results],
    layout: PaperLayout,
    options: Options,
    shared_sentences: bool = False,
    ratings: Path | None = None,
    *,
    bold: bool,
) -> Table:
    """A layout's table. `bold` says whether the format shows the best figure in bold."""
    shown = only_at(runs, "corpus", [group.corpus for group in layout.columns])
    shown = only_at(shown, "budget", [group.budget for group in layout.columns])
    for corpus in () if shared_sentences else {group.corpus for group in layout.columns}:
        records = [run.manifest.corpora[corpus] for run in shown if corpus in run.manifest.corpora]
        if len(sizes := {record.sentences for record in records}) > 1 and any(
            each.limited for each in records
        ):
            raise CompsuiteError(
                f"a run has only the first {min(sizes):,} of {max(sizes):,} {corpus} sentences, and would change every "
                "other row; run it with no --limit, or give --shared-sentences to cut all rows to those"
            )
    if layout.errors:
        return error_table(merge(shown), layout, options)
    return PaperTable(_rated(merge(shown), ratings), layout, options, bold=bold).table()


def _rated(run: Results, ratings: Path | None) -> Results:
    if ratings is None:
        return run
    from compsuite.api.rating_files import read_ratings  # a report on folders needs no corpus code

    return with_ratings(run, read_ratings(ratings))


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
    there = set(listing([corpus], [budget])["system"]) if corpus in set(rows["corpus"]) else set()
    systems = [name for name in names if name in there]
    return stored_results(
        validate({"name": "baselines", "corpora": corpus, "budgets": budget, "systems": systems})
    )


def _tables(scored: Sequence[Comparison], compared: Sequence[Comparison], options: Options) -> list[Table]:
    """The tables of each corpus and budget stay together, and that of back ends across methods leads them."""
    tables = [
        *(table for comparison in scored for table in ScoreTables(comparison, options).tables()),
        *(table for comparison in compared for table in correlation_tables(comparison, options)),
        *error_tables(compared, options),
        *(table for comparison in compared for table in backend_tables(comparison)),
        *(table for comparison in compared for table in example_tables(comparison, options)),
    ]
    order = [(comparison.corpus, comparison.budget) for comparison in scored]
    tables.sort(key=lambda table: (order.index((table.corpus, table.budget)), table.name != "solvers"))
    shown = {row.name for table in tables for row in table.rows if table.stub == "system"}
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
    from compsuite.reports.plots.errors import error_plots

    errors = error_tables(compared, options)
    files: dict[Path, bytes] = {}
    stems: Counter[str] = Counter()
    for plot in [*charts.draw(compared, options), *error_plots(errors, compared[0].run.manifest.systems)]:
        stems[plot.stem] += 1
        stem = plot.stem if stems[plot.stem] == 1 else f"{plot.stem}__{stems[plot.stem]}"
        files |= {folder / f"{stem}.{kind}": plot.encode(kind) for kind in ("pdf", "png")}
    beside = {
        "profile": [table for comparison in compared for table in backend_tables(comparison)],
        "correlations": [
            table for comparison in compared for table in correlation_tables(comparison, options)
        ],
        "errors": errors,
    }
    for stem, tables in (each for each in beside.items() if each[1]):
        curves = [table for comparison in compared if stem == "profile" for table in curve_tables(comparison)]
        files[folder / f"{stem}.csv"] = as_csv.render([*tables, *curves]).encode()
        files[folder / f"{stem}.tex"] = as_latex.render(tables).encode()
    report_files.write(files, runs)
    return "".join(f"{path}\n" for path in files)
