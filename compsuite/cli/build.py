"""`compsuite build`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from compsuite.cli.printout import show_failures


def build(
    paper: Annotated[Path, Argument(metavar="FILE", help="A TOML file of runs, tables and figures.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the tables, the figures and the runs.")],
    no_run: Annotated[
        bool, Option("--no-run", help="Make only the tables and figures, from the runs that are in DIR.")
    ] = False,
) -> None:
    """Build a paper's tables and figures from one file.

    It runs what is needed, and writes NAME.tex and NAME.csv for each table, NAME.pdf for each figure, and
    references.bib.
    """
    from compsuite.api.build import build

    runs = build(paper, out=out, run=not no_run).values()
    print(f"The tables and figures are in {out}", file=sys.stderr)
    for run in runs:
        show_failures(run)
    if any(run.failed for run in runs):
        raise Exit(1)
