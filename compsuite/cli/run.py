"""`compsuite run`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from compsuite.cli.flags import RUNS, with_settings
from compsuite.cli.printout import show
from compsuite.systems import catalogue


@with_settings("run")
def run(
    experiment: Annotated[
        str, Argument(help=f"{', '.join(catalogue.EXPERIMENTS)}, or a TOML file.")
    ] = "demo",
    without: Annotated[
        list[str] | None, Option(metavar="S", help="Leave this system out of the experiment. Repeatable.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/EXPERIMENT by default.")
    ] = None,
    **settings: Any,
) -> None:
    """Run an experiment and print its table. Flags override the experiment."""
    from compsuite.api.run import run

    out = out or RUNS / (Path(experiment).stem + "-dev" * (settings.get("split") == "dev"))
    show(run(experiment, without=without or (), scheduler=scheduler, out=out, **settings))
