"""`compsuite.run`: an experiment, from corpora to a run folder."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from compsuite import catalogue
from compsuite.budget import BudgetRule
from compsuite.errors import CompsuiteError, unknown
from compsuite.matrix import tasks
from compsuite.matrix.data import Dataset, open_datasets
from compsuite.matrix.experiment import Experiment, load_experiment
from compsuite.matrix.messages import Conditions, Setup, StrPath
from compsuite.matrix.plan import System, inspect_systems, plan_jobs
from compsuite.matrix.pools import LocalPool, Pool, open_pools
from compsuite.matrix.process import WorkerError
from compsuite.matrix.results import assemble, check_size, save_with_tables
from compsuite.matrix.schedule import Schedule
from compsuite.metrics.definitions import all_metrics
from compsuite.plugins import load_plugins
from compsuite.run_folder import Run, check_destination
from compsuite.specs import SystemSpec


def run(
    experiment: StrPath = "demo",
    *,
    corpora: Sequence[StrPath] | StrPath | None = None,
    systems: Sequence[str | dict[str, Any]] | None = None,
    budgets: Sequence[str] | None = None,
    train_corpus: StrPath | None = None,
    seeds: int | None = None,
    limit: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    fit_timeout: float | None = None,
    scheduler: str | None = None,
    device: str | None = None,
    parser: StrPath | None = None,
    plugins: Sequence[StrPath] | StrPath | None = None,
    cache: bool = True,
    out: StrPath | None = None,
) -> Run:
    """Run a built-in experiment or a TOML file; the keywords override its keys, as the command's flags do.

    The run is written to a folder only if `out` is given. Bad input raises `CompsuiteError`. Failed
    sentences do not: see `Run.failed`.
    """
    overrides = {
        "corpora": corpora,
        "systems": systems,
        "budgets": budgets,
        "train_corpus": train_corpus,
        "seeds": seeds,
        "limit": limit,
        "jobs": jobs,
        "timeout": timeout,
        "fit_timeout": fit_timeout,
        "device": device,
        "parser": parser,
        "plugins": plugins,
        "cache": None if cache else False,
    }
    settings = load_experiment(experiment, overrides)
    if out is not None:
        check_destination(Path(out))
    left_out = _missing_extras(settings) if experiment in catalogue.EXPERIMENTS and systems is None else {}
    for advice in left_out.values():
        print(f"Left out: {advice}", file=sys.stderr)
    present = [system for system in settings.systems if system not in left_out]
    result = execute(settings.model_copy(update={"systems": present}), scheduler)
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
    """An experiment that has passed its checks, with its pools open."""

    datasets: list[Dataset]
    systems: list[System]
    local: LocalPool
    pool: Pool


@contextmanager
def staged(experiment: Experiment, scheduler: str | None = None) -> Iterator[Stage]:
    """Check every name, option and device, quickest first. No worker outlives the block."""
    load_plugins(experiment.plugins)
    for budget in experiment.budgets:
        BudgetRule.parse(budget)
    for metric in experiment.metrics:
        if metric not in all_metrics():
            raise unknown("metric", metric, all_metrics())
    datasets = open_datasets(experiment)
    conditions = Conditions(experiment.timeout, experiment.fit_timeout, experiment.device, experiment.cache)
    with open_pools(conditions.id, experiment.jobs, scheduler) as (local, pool):
        systems = inspect_systems(experiment.systems, conditions, local)
        if experiment.device not in ("auto", "cpu"):
            try:
                pool.submit(tasks.check_device, Setup(conditions, "device")).result()
            except WorkerError as error:
                raise CompsuiteError(error.message) from None
        yield Stage(datasets, systems, local, pool)


def execute(experiment: Experiment, scheduler: str | None = None) -> Run:
    with staged(experiment, scheduler) as stage:
        runs = sum(1 if system.traits.deterministic else experiment.seeds for system in stage.systems)
        check_size(
            runs * len(experiment.budgets) * sum(len(dataset.split("test")) for dataset in stage.datasets)
        )
        jobs, cells = plan_jobs(stage.systems, stage.datasets, experiment.budgets, experiment.seeds)
        schedule = Schedule(jobs, stage.local, stage.pool)
        outputs = schedule.run()
    if len(schedule.bad_input) == len(jobs):
        raise CompsuiteError(schedule.bad_input[0])
    systems = {system.setup.system: system.record() for system in stage.systems}
    in_order = {cell: outputs[cell] for cell in cells}
    result = assemble(in_order, stage.datasets, experiment.model_dump(), systems)
    result.manifest["outputs_from_cache"] = schedule.reused
    return result
