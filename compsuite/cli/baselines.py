"""`compsuite baselines`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from compsuite.cli.flags import RUNS, with_settings
from compsuite.cli.printout import show_run


@with_settings("baselines")
def baselines(
    corpus: Annotated[
        list[str] | None, Option(metavar="C", help="A corpus whose baselines are stored. Repeatable.")
    ] = None,
    budget: Annotated[
        list[str] | None,
        Option(
            metavar="B",
            help="A budget to score, such as like=FILE, or mean-rate for the rates 0.1 to 0.9. The default is the "
            "first that is listed for the corpus and has the systems. Repeatable.",
        ),
    ] = None,
    system: Annotated[
        list[str] | None, Option(metavar="S", help="Score only this system. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. The default is runs/baselines.")
    ] = None,
    **settings: Any,
) -> None:
    """Score the stored outputs of the baselines.

    This needs no training, parser or model, only the corpus's test file. With no flags, it lists what is stored.
    """
    from compsuite.api.baselines import baselines

    if corpus or budget or system or out or settings:
        return show_run(
            baselines(corpus or (), budget, systems=system, out=out or RUNS / "baselines", **settings)
        )
    wrapper = textwrap.TextWrapper(100, "    ", "    ", break_on_hyphens=False)
    for (name, rule), rows in baselines().groupby(["corpus", "budget"], sort=False):
        systems = [f"{row.system}×{row.runs}" if row.runs > 1 else row.system for row in rows.itertuples()]
        print(
            f"--corpus {name} --budget {rule}: {len(rows)} systems", wrapper.fill(" ".join(systems)), sep="\n"
        )
    print("exact=1..N: any budget that fixes lengths of up to N tokens, such as like=FILE or mean-rate=0.35.")
    print("×N: N seeds or runs. A name with a slash is its authors' own output, which is downloaded.")
