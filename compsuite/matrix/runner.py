"""`compsuite.run`: an experiment, from corpora to a run folder."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, refusing_bad_paths
from compsuite.matrix.caching.store import Store
from compsuite.matrix.data import Dataset, open_datasets
from compsuite.matrix.dispatch import Dispatcher
from compsuite.matrix.experiment import Experiment, load_experiment
from compsuite.matrix.manifest import absolute
from compsuite.matrix.plan import plan_jobs
from compsuite.matrix.results import assemble, check_size, save_with_tables
from compsuite.matrix.systems import System, inspect_systems
from compsuite.matrix.tuning import check_tuning, choose
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Conditions, Setup, StrPath
from compsuite.matrix.workers.pools import LocalPool, Pool, open_pools
from compsuite.matrix.workers.process import WorkerError
from compsuite.metrics import rouge
from compsuite.metrics.definitions import Metric
from compsuite.metrics.selection import open_metrics
from compsuite.results.run import Run, check_destination
from compsuite.systems import catalogue, registry
from compsuite.systems.objects import Given, registered
from compsuite.systems.plugins import load_plugins
from compsuite.systems.specs import SystemSpec


@refusing_bad_paths()
def run(
    experiment: StrPath = "demo",
    *,
    corpora: Sequence[StrPath] | StrPath | None = None,
    systems: Sequence[str | Given | dict[str, Any]] | Mapping[str, Given] | Given | None = None,
    without: Sequence[str] | str = (),
    budgets: Sequence[str] | None = None,
    metrics: Sequence[str] | str | None = None,
    train_corpus: StrPath | None = None,
    seeds: int | None = None,
    split: str | None = None,
    tune: str | None = None,
    limit: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    fit_timeout: float | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    parser: StrPath | None = None,
    plugins: Sequence[StrPath] | StrPath | None = None,
    cache: bool = True,
    repair: bool = False,
    source_column: str | None = None,
    reference_column: Sequence[str] | str | None = None,
    skip_bad: bool = False,
    out: StrPath | None = None,
) -> Run:
    """Run a built-in experiment or a TOML file; the keywords override its keys, as the command's flags do.

    The run is written to a folder only if `out` is given. Bad input raises `CompsuiteError`. Failed
    sentences do not: see `Run.failed`.
    """
    overrides = {
        "corpora": corpora,
        "budgets": budgets,
        "metrics": metrics,
        "train_corpus": train_corpus,
        "seeds": seeds,
        "split": split,
        "tune": tune,
        "limit": limit,
        "jobs": jobs,
        "timeout": timeout,
        "fit_timeout": fit_timeout,
        "device": device,
        "parser": parser,
        "plugins": plugins,
        "cache": None if cache else False,
        "repair": repair or None,
        "source_column": source_column,
        "reference_column": reference_column,
        "skip_bad": skip_bad or None,
    }
    if isinstance(corpora, pd.DataFrame):
        raise CompsuiteError(
            "run takes corpora by name or path; save the DataFrame with to_csv, and give that file"
        )
    if experiment == "demo" and all(given is None for given in (systems, corpora, jobs)):
        # A first run is mostly compiling and training, which can go side by side.
        overrides["jobs"] = min(2, os.cpu_count() or 1)
    built_in = experiment in catalogue.EXPERIMENTS
    with registered(systems) as named:
        settings = load_experiment(experiment, overrides | {"systems": named})
        settings = settings.without([without] if isinstance(without, str) else without)
        inputs = [] if built_in else [Path(experiment).expanduser()]
        if out is not None:
            check_destination(Path(out), inputs)
        left_out = _missing_extras(settings) if built_in and systems is None else {}
        for advice in left_out.values():
            print(f"Left out: {advice}", file=sys.stderr)
        with staged(settings := settings.without(left_out), scheduler) as stage:
            if out is not None:
                check_destination(Path(out), stage.inputs)
            result = _execute(stage, settings)
    result.manifest["inputs"] = absolute([*inputs, *stage.inputs])
    for record in result.manifest["corpora"].values():
        record["notes"] += [f"Left out: {advice}." for advice in left_out.values()]
    if out is not None:
        save_with_tables(result, out)
    return result


def _missing_extras(experiment: Experiment) -> dict[str, str]:
    """A built-in experiment runs without these systems. One that the user names is refused instead."""
    return {
        system: advice
        for system in experiment.systems
        if (advice := SystemSpec.parse(system).missing_extra())
    }


class Stage(NamedTuple):
    """An experiment that has passed its checks, with its pools open. `dev` is empty unless it is tuned."""

    datasets: list[Dataset]
    dev: list[Dataset]
    systems: list[System]
    store: Store
    local: LocalPool
    pool: Pool
    inputs: list[Path]
    """The user's files that the run reads."""
    metrics: dict[str, Metric]


@contextmanager
def staged(experiment: Experiment, scheduler: str | None = None) -> Iterator[Stage]:
    """Check every name, option and device, quickest first. No worker outlives the block."""
    load_plugins(experiment.plugins)
    for budget in experiment.budgets:
        BudgetRule.parse(budget)
    named = [*experiment.metrics, *([] if experiment.tune is None else [experiment.tune])]
    metrics = open_metrics(named, experiment.device, experiment.cache)
    datasets, dev = open_datasets(experiment, experiment.split), []
    if experiment.tune:
        check_tuning(experiment, metrics)
        dev = open_datasets(experiment, "dev")
    for dataset in (*dev, *datasets):
        dataset.split(dataset.scored)
    conditions = Conditions(
        experiment.timeout,
        experiment.fit_timeout,
        experiment.device,
        experiment.cache,
        tuple(registry.backends.added),
    )
    with (
        open_pools(conditions.id, experiment.jobs, scheduler) as (local, pool),
        tempfile.TemporaryDirectory() as scratch,
    ):

        @cache
        def device() -> str:
            try:
                return pool.submit(tasks.describe_device, Setup(conditions, "device")).result()
            except WorkerError as error:
                raise CompsuiteError(error.message) from None

        systems = inspect_systems(experiment.systems, conditions, local, device)
        if experiment.device not in ("auto", "cpu"):
            device()
        inputs = [Path(file).expanduser() for file in experiment.plugins]
        inputs += [file for dataset in datasets for file in dataset.files] + [
            f for s in systems for f in s.inputs
        ]
        yield Stage(
            datasets, dev, systems, Store(experiment.cache, Path(scratch)), local, pool, inputs, metrics
        )


def _execute(stage: Stage, experiment: Experiment) -> Run:
    rows = list(product(stage.datasets, experiment.budgets, stage.systems))
    if not experiment.tune:
        return _compute(stage, experiment, rows)
    members = [s for s in stage.systems if any(s.setup.system in grid for grid in experiment.grids)]
    tuning = choose(
        _compute(stage, experiment, list(product(stage.dev, experiment.budgets, members))), experiment
    )
    chosen = tuning[tuning["chosen"] == 1]
    winners = set(zip(chosen["corpus"], chosen["budget"], chosen["system"]))
    rows = [
        (dataset, budget, system)
        for dataset, budget, system in rows
        if [system.setup.system] in experiment.groups
        or (dataset.label, budget, system.setup.system) in winners
    ]
    result = _compute(stage, experiment, rows)
    result.tuning = tuning
    for record in result.manifest["corpora"].values():
        names = ", ".join(dict.fromkeys(SystemSpec.parse(grid[0]).name for grid in experiment.grids))
        record["notes"].append(f"The options of {names} were chosen on dev, by {experiment.tune}.")
    return result


def _compute(stage: Stage, experiment: Experiment, rows: Sequence[tuple[Dataset, str, System]]) -> Run:
    check_size(sum(len(d.split(d.scored)) * len(system.seeds(experiment.seeds)) for d, _, system in rows))
    jobs, cells = plan_jobs(rows, experiment.seeds)
    for dataset, _, _ in rows:
        dataset.depths  # noqa: B018 - the slices need them anyway, and they then reach workers with the parse
    dispatcher = Dispatcher(jobs, stage.store, stage.local, stage.pool)
    outputs = dispatcher.run(when_idle=rouge.english)
    stage.inputs.extend(Path(note.name) for note in dispatcher.notes if note.is_of_a_file)
    if len(dispatcher.refused) == len(cells):
        raise CompsuiteError(dispatcher.refused[cells[0]])
    ran = {typed for _, _, typed, _ in cells}
    systems = {s.setup.system: s.record() for s in stage.systems if s.setup.system in ran}
    datasets = dict.fromkeys(dataset for dataset, _, _ in rows)
    result = assemble(
        {cell: outputs[cell] for cell in cells},
        datasets,
        experiment.record(),
        systems,
        stage.metrics,
        experiment.repair,
    )
    result.manifest["outputs_from_cache"] = dispatcher.reused
    return result
