"""`compsuite report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from compsuite.cli.printout import showing_warnings


def report(
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="DIR...", help="The run folders, which are merged into one report."),
    ] = None,
    format: Annotated[
        str,
        Option(
            metavar="F", help="The format: text, csv, latex, markdown, html-table, html, plots or bibtex."
        ),
    ] = "text",
    layout: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Make one table for a paper, from a TOML file or the built-in layout matsumoto or kamigaito.",
        ),
    ] = None,
    system: Annotated[
        list[str] | None,
        Option(metavar="S", help="Show only the systems named, in the order given. Repeatable."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(metavar="M", help="Show this metric, in place of the default ones. Repeatable."),
    ] = None,
    slice: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Show only these sentences: all, deep or long. Repeatable."),
    ] = None,
    budget: Annotated[
        list[str] | None, Option(metavar="B", help="Show only this budget. Repeatable.")
    ] = None,
    baseline: Annotated[str | None, Option(metavar="S", help="Test every system against this one.")] = None,
    shared_sentences: Annotated[
        bool,
        Option(
            "--shared-sentences", help="Let a run with --limit cut a layout's other rows to its sentences."
        ),
    ] = False,
    intervals: Annotated[bool, Option("--intervals", help="Add 95% confidence intervals.")] = False,
    resamples: Annotated[
        int | None, Option(metavar="N", help="The resamples for intervals. The default is 10,000.")
    ] = None,
    examples: Annotated[int, Option(metavar="N", help="Add each system's output for N sentences.")] = 0,
    errors: Annotated[
        str | None,
        Option(
            metavar="tag|relation",
            help="Add a table of wrongly dropped and kept words, by their tag or relation.",
        ),
    ] = None,
    top: Annotated[
        int | None, Option(metavar="N", help="The number of rows in that table. The default is 12.")
    ] = None,
    ratings: Annotated[
        Path | None,
        Option(metavar="PATH", help="Add human ratings, from a folder of filled sheets or a CSV."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="Write to this file, or for plots to this folder.")
    ] = None,
) -> None:
    """Make tables, plots or a web page from finished runs."""
    from compsuite.api.report import report
    from compsuite.reports.options import RESAMPLES

    with showing_warnings():
        text = report(
            folders or [],
            layout=layout,
            systems=system,
            format=format,
            metrics=metric,
            slices=slice,
            budgets=budget,
            baseline=baseline,
            shared_sentences=shared_sentences,
            intervals=intervals,
            resamples=RESAMPLES if resamples is None else resamples,
            examples=examples,
            errors=errors,
            top=top,
            ratings=ratings,
            out=out,
        )
    if out is None or format == "plots":
        sys.stdout.write(text)
    else:
        print(f"Wrote {out}", file=sys.stderr)
