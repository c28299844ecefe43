"""`compsuite baselines`."""

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Option

import compsuite
from compsuite.cli.flags import RUNS, Device, Metrics, Plugins
from compsuite.cli.printout import show
from compsuite.core.errors import CompsuiteError


def baselines(
    corpus: Annotated[str | None, Option(metavar="C", help="nw, google, broadcast or bnc.")] = None,
    budget: Annotated[str | None, Option(metavar="B", help="By default, each that is stored.")] = None,
    system: Annotated[list[str] | None, Option(metavar="S", help="Only this one. Repeatable.")] = None,
    metric: Metrics = None,
    device: Device = None,
    plugin: Plugins = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/baselines by default.")
    ] = None,
) -> None:
    """Score the stored baselines, with no training. With no flags, list them."""
    if corpus is not None:
        show(
            compsuite.baselines(
                corpus,
                budget,
                systems=system,
                metrics=metric or (),
                device=device,
                plugins=plugin or (),
                out=out or RUNS / "baselines",
            )
        )
    elif budget or system or metric or out:
        raise CompsuiteError("give --corpus too; `compsuite baselines` alone lists what is stored")
    else:
        for (name, rule), rows in compsuite.baselines().groupby(["corpus", "budget"], sort=False):
            systems = [
                f"{row.system}×{row.runs}" if row.runs > 1 else row.system for row in rows.itertuples()
            ]
            print(f"--corpus {name} --budget {rule}: {len(rows)} systems")
            print(
                textwrap.fill(
                    " ".join(systems),
                    100,
                    initial_indent="    ",
                    subsequent_indent="    ",
                    break_on_hyphens=False,
                )
            )
        print("×N: N seeds or runs. A name with a slash is its authors' own output, which is downloaded.")
