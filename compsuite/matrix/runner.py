"""An experiment, from its checks to its results."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.matrix.assembly import assemble, check_size
from compsuite.matrix.cache import Cache, open_cache
from compsuite.matrix.data import Dataset, open_datasets
from compsuite.matrix.dispatch import Dispatcher
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.plan import Job, plan_jobs
from compsuite.matrix.systems import System, inspect_systems
from compsuite.matrix.tuning import check_tuning, choose
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Conditions, Setup, TrainingData
from compsuite.matrix.workers.pools import LocalPool, Pool, open_pools
from compsuite.matrix.workers.process import WorkerError
from compsuite.metrics import rouge
from compsuite.metrics.definitions import Metric
from compsuite.metrics.selection import open_metrics
from compsuite.results.run import Results
from compsuite.systems import registry
from compsuite.systems.plugins import load_plugins, plugin_files


class Stage(NamedTuple):
    """An experiment that has passed its checks, with its pools open. `dev` is empty unless it is tuned."""

    experiment: Experiment
    datasets: list[Dataset]
    dev: list[Dataset]
    systems: list[System]
    metrics: dict[str, Metric]
    cache: Cache
    local: LocalPool
    pool: Pool

    @property
    def inputs(self) -> list[Path]:
        """The user's files that the run is known to read."""
        files = [file for dataset in self.datasets for file in dataset.files]
        return [*plugin_files(self.experiment.plugins), *files, *(f for s in self.systems for f in s.inputs)]

    def source(self, job: Job) -> bytes | TrainingData:
        """The job's model, from the cache or fitted now. For a system that cannot be saved, the data to fit it on."""
        model = self.cache.model(job.setup) if job.saves else None
        if job.saves and not model:
            model = self.local.submit(tasks.fit, job.setup, job.teacher.training(job.needs)).result()
            self.cache.add_model(job.setup, model)
        return model or job.teacher.training(job.needs)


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
    limits = (experiment.timeout, experiment.fit_timeout)
    conditions = Conditions(*limits, experiment.device, experiment.cache, tuple(registry.backends.added))
    with (
        open_cache(experiment.cache) as kept,
        open_pools(conditions.id, experiment.jobs, scheduler) as (local, pool),
    ):

        @cache
        def device() -> str:
            try:
                return pool.submit(tasks.describe_device, Setup(conditions, "device")).result()
            except WorkerError as error:
                raise CompsuiteError(error.message) from None

        systems = inspect_systems(experiment.members, conditions, local, device)
        if experiment.device not in ("auto", "cpu"):
            device()
        yield Stage(experiment, datasets, dev, systems, metrics, kept, local, pool)


def execute(stage: Stage) -> Results:
    experiment = stage.experiment
    rows = list(product(stage.datasets, experiment.budgets, stage.systems))
    if not experiment.tune:
        return _compute(stage, rows)
    members = [s for s in stage.systems if any(s.name in grid for grid in experiment.grids)]
    tuning = choose(_compute(stage, list(product(stage.dev, experiment.budgets, members))), experiment)
    winners = set(tuning[tuning["chosen"] == 1][["corpus", "budget", "system"]].itertuples(index=False))
    rows = [
        (d, b, s) for d, b, s in rows if (s.name,) in experiment.systems or (d.label, b, s.name) in winners
    ]
    results = _compute(stage, rows)
    marked = [
        row.but(tuned_by=experiment.tune) if row.key in winners else row for row in results.manifest.rows
    ]
    return replace(results, manifest=results.manifest.but(rows=marked), tuning=tuning)


def _compute(stage: Stage, rows: Sequence[tuple[Dataset, str, System]]) -> Results:
    seeds = stage.experiment.seeds
    check_size(
        sum(len(dataset.split(dataset.scored)) * len(system.seeds(seeds)) for dataset, _, system in rows)
    )
    jobs, cells = plan_jobs(rows, seeds)
    datasets = dict.fromkeys(dataset for dataset, _, _ in rows)
    for dataset in datasets:
        dataset.depths  # noqa: B018 - the slices need them anyway, and they then reach workers with the parse
    dispatcher = Dispatcher(jobs, stage.cache, stage.local, stage.pool)
    answers = dispatcher.run(when_idle=rouge.english)
    if len(dispatcher.refused) == len(cells):
        raise CompsuiteError(dispatcher.refused[cells[0]])
    records = [system.row(dataset, budget) for dataset, budget, system in rows]
    ordered = {cell: answers[cell] for cell in cells}
    results = assemble(ordered, records, datasets, stage.experiment, stage.metrics, stage.inputs)
    return replace(results, manifest=results.manifest.but(outputs_from_cache=dispatcher.reused))
