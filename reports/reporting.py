"""`report`: from runs to tables, and from tables to a format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from compsuite.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.reports import destination
from compsuite.reports.comparison import Comparison, comparisons
from compsuite.reports.formats import as_csv, as_html, as_latex, as_markdown, as_text
from compsuite.reports.merging import merge
from compsuite.reports.options import RESAMPLES, Options
from compsuite.reports.tables.backends import backend_tables
from compsuite.reports.tables.examples import example_tables
from compsuite.reports.tables.scores import ScoreTables
from compsuite.reports.tables.table import Table
from compsuite.run_folder import Run

Source = Run | str | PathLike[str]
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
) -> str:
    """Report on runs or their folders, merged into one table for each corpus and budget.

    Returns the report, and also writes it to `out` if that is given. The format `plots` needs a folder as
    `out`, and returns the paths that it wrote, one to a line.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if format == "plots" and out is None:
        raise CompsuiteError("plots are written as files; give --out a folder for them")
    opened = _open(runs)
    if out is not None:
        destination.check_out(Path(out), opened, folder=format == "plots")
    run = merge(opened)
    options = Options(
        _names(metrics), _names(slices), baseline, intervals or format == "html", resamples, examples
    )
    options.check(run)
    compared = comparisons(run, _names(budgets))
    if format == "plots":
        return _write_plots(compared, options, Path(out or ""), opened)
    if format == "html":
        from compsuite.reports.page import rendering  # it loads matplotlib, which tables do without

        rendering.check_size(compared)
        text = rendering.render(compared, _tables(compared, options), options)
    else:
        text = _RENDERERS[format].render(_tables(compared, options))
    if out is not None:
        destination.write({Path(out): text.encode()}, opened)
    return text


def _tables(compared: Sequence[Comparison], options: Options) -> list[Table]:
    return [
        table
        for comparison in compared
        for table in [
            *ScoreTables(comparison, options).tables(),
            *backend_tables(comparison),
            *example_tables(comparison, options),
        ]
    ]


def _write_plots(compared: Sequence[Comparison], options: Options, folder: Path, runs: Sequence[Run]) -> str:
    from compsuite.reports.plots import charts

    files: dict[Path, bytes] = {}
    stems: Counter[str] = Counter()
    for plot in charts.draw(compared, options):
        stems[plot.stem] += 1
        stem = plot.stem if stems[plot.stem] == 1 else f"{plot.stem}__{stems[plot.stem]}"
        files |= {folder / f"{stem}.{kind}": plot.encode(kind) for kind in ("pdf", "png")}
    if tables := [table for comparison in compared for table in backend_tables(comparison)]:
        files[folder / "profile.csv"] = as_csv.render(tables).encode()
        files[folder / "profile.tex"] = as_latex.render(tables).encode()
    destination.write(files, runs)
    return "".join(f"{path}\n" for path in files)


def _open(sources: Iterable[Source | Sequence[Source]]) -> list[Run]:
    runs = []
    for source in (
        each for given in sources for each in (given if isinstance(given, list | tuple) else [given])
    ):
        if not isinstance(source, Run | str | PathLike):
            raise CompsuiteError(
                f"cannot report on {type(source).__name__} objects; give runs or their folders"
            )
        runs.append(source if isinstance(source, Run) else Run.load(source))
    if not runs:
        raise CompsuiteError(
            "there is nothing to report; give a folder that `compsuite run` or `score` wrote"
        )
    return runs


def _names(given: Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given or ()))
