"""An experiment, from its checks to its results."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.matrix.assembly import assemble, check_size
from compsuite.matrix.data import Dataset, metrics_for, open_datasets
from compsuite.matrix.data.folds import joined_answers, make_folds
from compsuite.matrix.data.opening import ask_for_entities, dev_dataset
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.dispatch import Dispatcher, fit_or_load, parse_in_workers
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.plan import Job, plan_jobs, seeds_of
from compsuite.matrix.repeat import experiment_copy
from compsuite.matrix.systems import inspect_systems, manifest_row
from compsuite.matrix.tuning import check_tuning, choose
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.job import describe_device
from compsuite.matrix.workers.messages import Conditions, System, WorkerError
from compsuite.matrix.workers.pools import DaskPool, LocalPool, Pool
from compsuite.metrics.definitions import Metric
from compsuite.results.manifest import RowRecord
from compsuite.results.merge import join, merge
from compsuite.results.run import Results
from compsuite.systems import registry
from compsuite.systems.plugins import load_plugins, plugin_files


class Stage(NamedTuple):
    """A checked experiment with its pools open. `datasets` has each corpus with each corpus that is trained on."""

    experiment: Experiment
    datasets: list[Dataset]
    systems: list[System]
    metrics: dict[str, Metric]
    local: LocalPool
    pool: Pool

    @property
    def inputs(self) -> list[Path]:
        """The user's files that the run is known to read."""
        files = [file for dataset in self.datasets for file in dataset.files]
        return [*plugin_files(self.experiment.plugins), *files, *(f for s in self.systems for f in s.inputs)]

    def fitted(self, job: Job, system: System) -> System:
        """The system with the job's model, from the cache or fitted now. If it cannot be saved, with its data."""
        list(fit_or_load(job, self.local))
        return job.prepared(system)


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
    with ExitStack() as opened:
        scratch = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        limits, backends = (experiment.timeout, experiment.fit_timeout), tuple(registry.backends.added)
        conditions = Conditions(*limits, experiment.device, experiment.cache, scratch, backends)
        local = opened.enter_context(closing(LocalPool(experiment.jobs, conditions.id)))
        pool: Pool = opened.enter_context(closing(DaskPool(scheduler, conditions.id))) if scheduler else local

        @cache
        def device() -> str:
            try:
                return pool.submit(
                    tasks.call, System(conditions, "device"), function=describe_device
                ).result()
            except WorkerError as error:
                raise CompsuiteError(error.message) from None

        systems = inspect_systems(experiment.members, conditions, local, device)
        if experiment.device not in ("auto", "cpu"):
            device()
        for dataset, system in product(datasets, systems):
            ask_for_entities(dataset, system)
        for parser in {each.parser for dataset in datasets for each in (dataset, dataset.teacher)}:
            # A pipeline's folder is here, and perhaps nowhere else.
            parser.parse_batches = partial(parse_in_workers, conditions, local if parser.is_path else pool)
        uncacheable = dict.fromkeys(name for each in systems for name in each.traits.uncacheable_plugins)
        if uncacheable and experiment.cache:
            print(
                f"Not cached: {', '.join(uncacheable)}. To reuse a system's outputs, or to resume it, give it a "
                "version, or put it in a plug-in file and list the files that it reads in its depends_on.",
                file=sys.stderr,
            )
        yield Stage(experiment, datasets, systems, metrics, local, pool)


def execute(stage: Stage) -> Results:
    """Each training corpus and size is a run of its own, and they merge as any runs do."""
    experiment, count = stage.experiment, len(stage.experiment.corpora)
    copies = experiment_copy(experiment)  # now, since a plug-in may be edited while it runs
    for dataset, size in product([] if experiment.folds else stage.datasets, experiment.train_size):
        TrainingSet(dataset.teacher, size)  # a size that is too large is refused before any training
    parts = [
        _tuned(stage, stage.datasets[first : first + count], size)
        for first in range(0, len(stage.datasets), count)
        for size in experiment.train_size or [None]
    ]
    if experiment.train_size and not any(row.training.size for part in parts for row in part.manifest.rows):
        raise CompsuiteError(
            "none of these systems learns here; leave out --train-size, or name one that does"
        )
    whole = merge(parts) if parts[1:] else parts[0]
    reused = sum(part.manifest.outputs_from_cache for part in parts)
    tuning = pd.concat([part.tuning for part in parts], ignore_index=True) if experiment.tune else None
    manifest = whole.manifest.but(outputs_from_cache=min(reused, len(whole.outputs)))
    return replace(whole, manifest=manifest, tuning=tuning, copies=copies)


def _rows(
    experiment: Experiment, datasets: Iterable[Dataset], systems: Sequence[System]
) -> list[tuple[Dataset, str, System]]:
    return [row for each in datasets for row in product([each], experiment.budgets_of(each.label), systems)]


def _tuned(stage: Stage, datasets: Sequence[Dataset], size: int | None) -> Results:
    """The results of one training corpus and size, with only the best of each grid if the experiment is tuned."""
    experiment, tuning, winners = stage.experiment, None, {}
    if experiment.tune:
        members = [s for s in stage.systems if any(s.name in grid for grid in experiment.grids)]
        tuning = choose(
            _compute(stage, _rows(experiment, map(dev_dataset, datasets), members), size), experiment
        )
        teachers = {dataset.label: dataset.teacher.label for dataset in datasets}
        tuning = tuning.assign(train_corpus=tuning["corpus"].map(teachers), train_size=size)
        for corpus, budget, grid, system in tuning.query("chosen == 1")[
            ["corpus", "budget", "grid", "system"]
        ].to_numpy():
            winners[corpus, budget, experiment.grids[grid - 1]] = system
    # For each system that is run: the `as` of each of its rows, and the metric that chose it.
    rows, aliases = _rows(experiment, datasets, stage.systems), defaultdict[tuple, dict](dict)
    for (dataset, budget, system), (alias, group) in product(rows, experiment.entries):
        winner = winners.get((dataset.label, budget, group))
        if system.name in ([winner] if winner else group):
            own = aliases[dataset.label, budget, system.name]
            own[alias] = experiment.tune if winner else own.get(alias)
    results = _compute(stage, [(d, b, s) for d, b, s in rows if (d.label, b, s.name) in aliases], size)

    def named(row: RowRecord) -> Iterator[RowRecord]:
        for alias, metric in aliases[row.key].items():
            shows_size = row.training.size and (not alias or len(experiment.train_size) > 1)
            yield row.but(alias=alias, tuned_by=metric, variant=str(row.training.size) if shows_size else "")

    records = [(row, list(named(row))) for row in results.manifest.rows]
    twins = (results.only([row]).relabelled([twin]) for row, own in records for twin in own[1:])
    return replace(reduce(join, twins, results.relabelled([own[0] for _, own in records])), tuning=tuning)


def _compute(stage: Stage, rows: Sequence[tuple[Dataset, str, System]], size: int | None) -> Results:
    """Run and score each corpus, budget and system."""
    seeds, count = stage.experiment.seeds, stage.experiment.folds
    check_size(sum(len(d.split(d.scored)) * len(seeds_of(system, seeds, size)) for d, _, system in rows))
    datasets = dict.fromkeys(dataset for dataset, _, _ in rows)
    folds = {dataset: make_folds(dataset, count) for dataset in datasets if count}
    jobs, cells = plan_jobs([(part, b, s) for d, b, s in rows for part in folds.get(d, [d])], seeds, size)
    for dataset in datasets:
        dataset.depths  # noqa: B018 - the slices need them anyway, and they then reach workers with the parse
    dispatcher = Dispatcher(stage.local, stage.pool)
    answers = dispatcher.run(jobs)
    if len(dispatcher.refused) == len(cells):
        raise CompsuiteError(dispatcher.refused[cells[0]])
    answers = {cell: answers[cell] for cell in cells}
    if folds:
        answers = joined_answers(answers, chain(*folds.values()))
    records = [manifest_row(s, folds.get(d, [d])[0], b, size).but(corpus=d.label) for d, b, s in rows]
    parsed = {(d.label, b, s.name): d for d, b, s in rows if "parse" in s.traits.needs}
    timed = {cell: _with_parse_time(own, parsed.get(cell[:3])) for cell, own in answers.items()}
    results = assemble(timed, records, datasets, stage.experiment, stage.metrics, stage.inputs)
    return replace(results, manifest=results.manifest.but(outputs_from_cache=dispatcher.reused))


def _with_parse_time(answers: list[Answer], parsed: Dataset | None) -> list[Answer]:
    """The parse is made once for all systems, and counts in the time of each that needs it."""
    if parsed is None:
        return answers
    times = (parsed.parser.seconds.get(example.sentence.words, 0) for example in parsed.examples)
    return [a if a.seconds is None else a._replace(seconds=a.seconds + t) for a, t in zip(answers, times)]
