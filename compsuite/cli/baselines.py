"""`compsuite baselines`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from compsuite.cli.flags import RUNS, with_settings
from compsuite.cli.printout import show


@with_settings("baselines")
def baselines(
    corpus: Annotated[
        list[str] | None, Option(metavar="C", help="A corpus that is stored. Repeatable.")
    ] = None,
    budget: Annotated[
        list[str] | None, Option(metavar="B", help="By default, each that is stored. Repeatable.")
    ] = None,
    system: Annotated[list[str] | None, Option(metavar="S", help="Only this one. Repeatable.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/baselines by default.")
    ] = None,
    **settings: Any,
) -> None:
    """Score the stored baselines, with no training. With no flags, list them."""
    from compsuite.api.baselines import baselines

    if corpus or budget or system or out or settings:
        return show(
            baselines(corpus or (), budget, systems=system, out=out or RUNS / "baselines", **settings)
        )
    wrapper = textwrap.TextWrapper(100, "    ", "    ", break_on_hyphens=False)
    for (name, rule), rows in baselines().groupby(["corpus", "budget"], sort=False):
        systems = [f"{row.system}×{row.runs}" if row.runs > 1 else row.system for row in rows.itertuples()]
        print(
            f"--corpus {name} --budget {rule}: {len(rows)} systems", wrapper.fill(" ".join(systems)), sep="\n"
        )
    print("×N: N seeds or runs. A name with a slash is its authors' own output, which is downloaded.")
