"""`compsuite run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import compsuite
from compsuite.cli.flags import (
    RUNS,
    Device,
    FitTimeout,
    Limit,
    Metrics,
    NoCache,
    Parser,
    Plugins,
    ReferenceColumn,
    Repair,
    SkipBad,
    SourceColumn,
    Split,
    Timeout,
    TrainCorpus,
)
from compsuite.cli.printout import show
from compsuite.core.budget import BUDGETS
from compsuite.systems import catalogue


def run(
    experiment: Annotated[
        str, Argument(help=f"{', '.join(catalogue.EXPERIMENTS)}, or a TOML file.")
    ] = "demo",
    corpus: Annotated[
        list[str] | None, Option(metavar="C", help="A corpus's name or path. Repeatable.")
    ] = None,
    system: Annotated[
        list[str] | None, Option(metavar="S", help="NAME or NAME:key=value,... Repeatable.")
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="S", help="Leave this system out of the experiment. Repeatable.")
    ] = None,
    budget: Annotated[
        list[str] | None, Option(metavar="B", help=f"{', '.join(BUDGETS)}. Repeatable.")
    ] = None,
    metric: Metrics = None,
    train_corpus: TrainCorpus = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Run seeds 0 to N - 1.")] = None,
    split: Split = None,
    tune: Annotated[
        str | None, Option(metavar="METRIC", help="Run each grid on dev, and only its best member on test.")
    ] = None,
    limit: Limit = None,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Worker processes; 1 by default, and 2 for the demo.")
    ] = None,
    timeout: Timeout = None,
    fit_timeout: FitTimeout = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    device: Device = None,
    repair: Repair = False,
    source_column: SourceColumn = None,
    reference_column: ReferenceColumn = None,
    skip_bad: SkipBad = False,
    parser: Parser = None,
    plugin: Plugins = None,
    no_cache: NoCache = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/EXPERIMENT by default.")
    ] = None,
) -> None:
    """Run an experiment and print its table. Flags override the experiment."""
    show(
        compsuite.run(
            experiment,
            corpora=corpus or None,
            systems=system or None,
            without=without or (),
            budgets=budget or None,
            metrics=metric or None,
            train_corpus=train_corpus,
            seeds=seeds,
            split=split,
            tune=tune,
            limit=limit,
            jobs=jobs,
            timeout=timeout,
            fit_timeout=fit_timeout,
            scheduler=scheduler,
            device=device,
            repair=repair,
            source_column=source_column,
            reference_column=reference_column or None,
            skip_bad=skip_bad,
            parser=parser,
            plugins=plugin or None,
            cache=not no_cache,
            out=out or RUNS / (Path(experiment).stem + "-dev" * (split == "dev")),
        )
    )
