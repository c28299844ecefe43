"""`compsuite run`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from compsuite.cli.flags import RUNS, with_settings
from compsuite.cli.printout import show_run
from compsuite.systems import catalogue


@with_settings("run")
def run(
    experiment: Annotated[
        str, Argument(help=f"A TOML file, or one of {', '.join(catalogue.EXPERIMENTS)}.")
    ] = "demo",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. The default is runs/EXPERIMENT.")
    ] = None,
    **settings: Any,
) -> None:
    """Run an experiment and print its tables.

    Each system is tried on each corpus, under each budget and with each seed. A flag takes the place of the
    experiment's own setting. If a run is stopped, the same command resumes it.
    """
    from compsuite.api.run import run

    name = [Path(experiment).stem, settings.get("part"), "dev" if settings.get("split") == "dev" else None]
    out = out or RUNS / "-".join(filter(None, name))
    show_run(run(experiment, out=out, **settings))
