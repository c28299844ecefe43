"""`report`: from runs to tables, and from tables to a format."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from compsuite.api import out_files
from compsuite.api.display import attach_display
from compsuite.api.given_runs import Source, listed, only_rows, open_runs
from compsuite.api.keywords import takes_settings
from compsuite.api.settings import ReportSettings
from compsuite.core.errors import CompsuiteError, unknown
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
from compsuite.reports.selection import only_systems, resolve, split_origin
from compsuite.reports.tables.backends import backend_tables, curve_tables
from compsuite.reports.tables.errors import error_tables
from compsuite.reports.tables.examples import example_tables
from compsuite.reports.tables.published import published_names
from compsuite.reports.tables.scores import ScoreTables
from compsuite.reports.tables.table import Table
from compsuite.results.merge import merge
from compsuite.results.run import Results


@takes_settings("report")
def report(*runs: Source | Sequence[Source], **settings: Any) -> str:
    """Report on runs or their folders, merged into one table for each corpus and budget.

    Returns the report, and also writes it to `out` if that is given. The format `plots` needs a folder as
    `out`, and returns the paths that it wrote, one to a line.
    """
    asked = ReportSettings(**settings)
    _check_settings(asked)
    if asked.out is not None:
        asked = replace(asked, out=Path(asked.out).expanduser())
    inputs = [] if asked.ratings is None else [Path(asked.ratings).expanduser()]
    if asked.layout is None:
        layout, opened = None, open_runs(runs, listed(asked.budgets))
    else:
        inputs.append(layout_file(asked.layout))
        layout = read_layout(inputs[-1])
        opened = _runs_for_layout(runs, layout)
    if asked.out is not None:
        check_spared(Path(asked.out), inputs)
        out_files.check_out(Path(asked.out), opened, folder=asked.format == "plots")
    if layout is None:
        result = _report_on_runs(opened, asked)
    else:
        table = paper_table(opened, layout, asked)
        result = as_html.document([table]) if asked.format == "html" else RENDERERS[asked.format]([table])
    if asked.out is not None and asked.format != "plots":
        out_files.write({Path(asked.out): result.encode()}, opened)
    return result


def _check_settings(asked: ReportSettings) -> None:
    if asked.format not in FORMATS:
        raise unknown("format", asked.format, FORMATS)
    chooses = any([asked.metrics, asked.slices, asked.budgets, asked.systems])
    adds = asked.examples or asked.errors is not None or asked.top is not None
    if asked.layout is not None and (chooses or adds or asked.format == "plots"):
        raise CompsuiteError(
            "a layout gives one table and chooses its rows and columns; "
            "leave out --metric, --slice, --budget, --system, --examples, --errors, --top and --format plots"
        )
    if asked.format == "plots" and asked.out is None:
        raise CompsuiteError("plots are written as files; give --out a folder for them")


def _options(asked: ReportSettings) -> Options:
    resamples = RESAMPLES if asked.resamples is None else asked.resamples
    chosen = listed(asked.metrics), listed(asked.slices), asked.baseline
    return Options(*chosen, asked.intervals, resamples, asked.examples, errors=asked.errors, top=asked.top)


def _report_on_runs(runs: Sequence[Results], asked: ReportSettings) -> str:
    """The report that has no layout. Plots are written here, and their paths returned."""
    run = _with_ratings(merge(only_rows(runs, budget=asked.budgets)), asked.ratings)
    chosen = [resolve(name, run) for name in listed(asked.systems)]
    baseline = asked.baseline and resolve(asked.baseline, run, "baseline")
    if chosen:
        run = only_systems(run, chosen, baseline)
    options = replace(_options(asked), baseline=baseline, intervals=asked.intervals or asked.format == "html")
    options.check(run)
    if not (made := without_reference(run)).manifest.rows:
        raise CompsuiteError("the only row is the reference; name a system of the runs too")
    compared = comparisons(made, chosen)
    if asked.format == "plots":
        return _write_plots(compared, options, Path(asked.out or ""), runs)
    # A rated reference has no outputs and no other figure, so it stands only in tables of ratings.
    shows_ratings = not options.metrics or any(map(compared[0].is_rating, options.metrics))
    scored = comparisons(run, chosen) if shows_ratings and run is not made else compared
    if asked.format == "html":
        from compsuite.reports.page import document  # it loads matplotlib, which tables do without

        document.check_size(compared)
        return document.render(compared, _tables(scored, compared, options), options)
    return RENDERERS[asked.format](_tables(scored, compared, options))


def folder_tables(run: Results) -> dict[str, str]:
    """The tables of a run's folder, by file name. They are built once for both formats."""
    compared = comparisons(merge([attach_display(run)]), [])
    tables = _tables(compared, compared, Options())
    return {"table.csv": as_csv.render(tables), "table.tex": as_latex.render(tables)}


def paper_table(runs: Sequence[Results], layout: PaperLayout, asked: ReportSettings) -> Table:
    """A layout's table of figures or of errors."""
    corpora, budgets = [group.corpus for group in layout.columns], [group.budget for group in layout.columns]
    shown = only_rows(runs, corpus=corpora, budget=budgets)
    for corpus in () if asked.shared_sentences else corpora:
        records = [run.manifest.corpora[corpus] for run in shown if corpus in run.manifest.corpora]
        sizes = {record.sentences for record in records}
        if len(sizes) > 1 and any(record.limited for record in records):
            raise CompsuiteError(
                f"a run has only the first {min(sizes):,} of {max(sizes):,} {corpus} sentences, and would change every "
                "other row; run it with no --limit, or give --shared-sentences to cut all rows to those"
            )
    if layout.errors:
        return error_table(merge(shown), layout, _options(asked))
    run = _with_ratings(merge(shown), asked.ratings)
    return PaperTable(run, layout, _options(asked)).table()


def _with_ratings(run: Results, ratings: StrPath | None) -> Results:
    if ratings is None:
        return run
    from compsuite.api.rating_files import read_ratings  # a report on folders needs no corpus code

    return with_ratings(run, read_ratings(Path(ratings).expanduser()))


def _runs_for_layout(sources: Sequence[Source | Sequence[Source]], layout: PaperLayout) -> list[Results]:
    """The runs that were given, or with none the stored baselines that the layout names."""
    if all(each in ([], ()) for each in sources):
        groups = dict.fromkeys((group.corpus, group.budget) for group in layout.columns)
        sources = [_stored_baselines(corpus, budget, layout.names) for corpus, budget in groups]
    return open_runs(sources, [group.budget for group in layout.columns])


def _stored_baselines(corpus: str, budget: str, names: Sequence[str]) -> Results:
    # These are imported here, since a report on folders needs no corpus code.
    from compsuite.matrix.baselines.rows import listing, stored_results
    from compsuite.matrix.experiment_values import validate

    rows, typed = listing(), list(map(split_origin, names))
    known = [*rows["system"].unique(), *(split_origin(name)[0] for name in published_names())]
    for name, _ in typed:
        if name not in known:
            raise unknown("stored baseline", name, known)
    there = set(listing([corpus], [budget])["system"]) if corpus in set(rows["corpus"]) else set()
    systems = [name for name, origin in typed if name in there and origin != "published"]
    return stored_results(
        validate({"name": "baselines", "corpora": corpus, "budgets": budget, "systems": systems})
    )


def _tables(scored: Sequence[Comparison], compared: Sequence[Comparison], options: Options) -> list[Table]:
    """All of a report's tables, by corpus and budget. Within each, that of back ends across methods comes first."""
    tables = [
        *(table for comparison in scored for table in ScoreTables(comparison, options).tables()),
        *(table for comparison in compared for table in correlation_tables(comparison, options)),
        *error_tables(compared, options),
        *(table for comparison in compared for table in backend_tables(comparison)),
        *(table for comparison in compared for table in example_tables(comparison, options)),
    ]
    order = [(comparison.corpus, comparison.budget) for comparison in scored]
    tables.sort(key=lambda table: (order.index((table.corpus, table.budget)), table.name != "solvers"))
    shown = {row.system for table in tables for row in table.rows}
    for name in compared[0].chosen:
        if name not in shown:
            warnings.warn(f"{name} has no figure for these corpora, budgets and metrics", stacklevel=1)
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
    profiles = [table for comparison in compared for table in backend_tables(comparison)]
    curves = [table for comparison in compared for table in curve_tables(comparison)]
    correlations = [table for comparison in compared for table in correlation_tables(comparison, options)]
    for stem, tables in {"profile": profiles, "correlations": correlations, "errors": errors}.items():
        if tables:
            files[folder / f"{stem}.csv"] = as_csv.render(
                tables + curves if stem == "profile" else tables
            ).encode()
            files[folder / f"{stem}.tex"] = as_latex.render(tables).encode()
    out_files.write(files, runs)
    return "".join(f"{path}\n" for path in files)
