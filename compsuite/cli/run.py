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
    part: Annotated[
        str | None, Option(metavar="NAME", help="The part to run, of an experiment file that has parts.")
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="S", help="Leave this system out of the experiment. Repeatable.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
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

    name = [Path(experiment).stem, part, "dev" if settings.get("split") == "dev" else None]
    out = out or RUNS / "-".join(filter(None, name))
    show_run(run(experiment, part=part, without=without or (), scheduler=scheduler, out=out, **settings))
