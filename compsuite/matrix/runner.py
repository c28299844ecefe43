"""An experiment, from its checks to its results."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.matrix.assembly import assemble, check_size
from compsuite.matrix.cache import Cache, open_cache
from compsuite.matrix.data import Dataset, metrics_for, open_datasets
from compsuite.matrix.dispatch import Dispatcher
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.plan import Job, plan_jobs
from compsuite.matrix.samples import Sample
from compsuite.matrix.systems import System, inspect_systems
from compsuite.matrix.tuning import check_tuning, choose
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Conditions, Setup, TrainingData
from compsuite.matrix.workers.pools import LocalPool, Pool, open_pools
from compsuite.matrix.workers.process import WorkerError
from compsuite.metrics.definitions import Metric
from compsuite.results.merge import merge
from compsuite.results.run import Results
from compsuite.results.summary import ROW
from compsuite.systems import registry
from compsuite.systems.plugins import load_plugins, plugin_files


class Stage(NamedTuple):
    """A checked experiment with its pools open. `datasets` has each corpus with each corpus that is trained on."""

    experiment: Experiment
    datasets: list[Dataset]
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
def staged(experiment: Experiment, scheduler: str | None = None, split: str | None = None) -> Iterator[Stage]:
    """Check every name, option and device, quickest first. No worker outlives the block."""
    load_plugins(experiment.plugins)
    for budget in chain(*map(experiment.budgets_of, experiment.corpora)):
        BudgetRule.parse(budget)
    split = split or experiment.split
    datasets = [dataset for each in experiment.variants for dataset in open_datasets(each, split)]
    metrics = metrics_for(datasets, experiment)
    if experiment.tune:
        check_tuning(experiment, metrics)
    for dataset in datasets:
        for budget in experiment.budgets_of(dataset.label):
            dataset.limits(budget)  # reads the corpus, and any file of lengths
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
        yield Stage(experiment, datasets, systems, metrics, kept, local, pool)


def execute(stage: Stage) -> Results:
    """Each training corpus and size is a run of its own, and they merge as any runs do."""
    experiment, count = stage.experiment, len(stage.experiment.corpora)
    for dataset, size in product(stage.datasets, experiment.train_size):
        Sample(dataset.teacher, size, 0)  # a size that is too large is refused before any training
    parts = [
        _tuned(stage, each, stage.datasets[place * count :][:count], size)
        for place, each in enumerate(experiment.variants)
        for size in experiment.train_size or [None]
    ]
    if experiment.train_size and not any(row.training.size for part in parts for row in part.manifest.rows):
        raise CompsuiteError(
            "none of these systems learns here; leave out --train-size, or name one that does"
        )
    if len(parts) == 1:
        return parts[0]
    whole, reused = merge(parts), sum(part.manifest.outputs_from_cache for part in parts)
    tuning = pd.concat([part.tuning for part in parts], ignore_index=True) if experiment.tune else None
    return replace(
        whole, manifest=whole.manifest.but(outputs_from_cache=min(reused, len(whole.outputs))), tuning=tuning
    )


def _rows(
    experiment: Experiment, datasets: Sequence[Dataset], systems: Sequence[System]
) -> list[tuple[Dataset, str, System]]:
    return [row for each in datasets for row in product([each], experiment.budgets_of(each.label), systems)]


def _tuned(stage: Stage, experiment: Experiment, datasets: Sequence[Dataset], size: int | None) -> Results:
    """The results of one training corpus and size, with only the best of each grid if the experiment is tuned."""
    rows, winners, tuning = _rows(experiment, datasets, stage.systems), set(), None
    if experiment.tune:
        members = [s for s in stage.systems if any(s.name in grid for grid in experiment.grids)]
        dev = _rows(experiment, open_datasets(experiment, "dev"), members)
        tuning = choose(_compute(stage, dev, size), experiment)
        teachers = {dataset.label: dataset.teacher.label for dataset in datasets}
        tuning = tuning.assign(train_corpus=tuning["corpus"].map(teachers), train_size=size)
        winners = set(tuning[tuning["chosen"] == 1][ROW].itertuples(index=False))
        rows = [
            (d, b, s)
            for d, b, s in rows
            if (s.name,) in experiment.systems or (d.label, b, s.name) in winners
        ]
    results = _compute(stage, rows, size)
    records = [
        system.row(dataset, budget, size).but(tuned_by=experiment.tune if key in winners else None)
        for dataset, budget, system in rows
        for key in [(dataset.label, budget, system.name)]
    ]
    return replace(results.relabelled(records), tuning=tuning)


def _compute(stage: Stage, rows: Sequence[tuple[Dataset, str, System]], size: int | None) -> Results:
    """Its rows are called as the systems were typed."""
    seeds = stage.experiment.seeds
    check_size(sum(len(d.split(d.scored)) * len(system.seeds(seeds, bool(size))) for d, _, system in rows))
    jobs, cells = plan_jobs(rows, seeds, size)
    datasets = dict.fromkeys(dataset for dataset, _, _ in rows)
    for dataset in datasets:
        dataset.depths  # noqa: B018 - the slices need them anyway, and they then reach workers with the parse
    dispatcher = Dispatcher(jobs, stage.cache, stage.local, stage.pool)
    answers = dispatcher.run()
    if len(dispatcher.refused) == len(cells):
        raise CompsuiteError(dispatcher.refused[cells[0]])
    records = [system.row(dataset, budget, size).but(variant="") for dataset, budget, system in rows]
    parsed = {(d.label, b, s.name): d for d, b, s in rows if "parse" in s.traits.needs}
    ordered = {cell: _with_parse_time(answers[cell], parsed.get(cell[:3])) for cell in cells}
    results = assemble(ordered, records, datasets, stage.experiment, stage.metrics, stage.inputs)
    return replace(results, manifest=results.manifest.but(outputs_from_cache=dispatcher.reused))


def _with_parse_time(answers: list[Answer], parsed: Dataset | None) -> list[Answer]:
    """The parse is made once for all systems, and counts in the time of each that needs it."""
    if parsed is None:
        return answers
    times = (parsed.parser.seconds.get(example.sentence.words, 0) for example in parsed.examples)
    return [a if a.seconds is None else a._replace(seconds=a.seconds + t) for a, t in zip(answers, times)]
