"""Running an experiment: it is checked, its workers are started, and its rows are computed and scored."""

import sys
import tempfile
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
from compsuite.matrix.plan import Job, PlannedRow, plan_jobs, seeds_of
from compsuite.matrix.repeat import experiment_copy
from compsuite.matrix.systems import device_of, inspect_systems, manifest_row
from compsuite.matrix.tuning import check_tuning, choose
from compsuite.matrix.workers.messages import Conditions, System
from compsuite.matrix.workers.pools import DaskPool, LocalPool, Pool
from compsuite.metrics.definitions import Metric
from compsuite.results.manifest import RowRecord
from compsuite.results.merge import join, merge
from compsuite.results.run import Results
from compsuite.systems.plugins import load_plugins, plugin_files


class RunContext(NamedTuple):
    """A checked experiment with its pools open. `datasets` has every corpus, once for each training corpus."""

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
        """Return the system with its model, from the cache or fitted now. One that cannot save gets its data."""
        list(fit_or_load(job, self.local))
        return job.prepared(system)


@contextmanager
def open_run(
    experiment: Experiment, scheduler: str | None = None, split: str | None = None
) -> Iterator[RunContext]:
    """Check an experiment, the quickest checks first, and open its pools. No worker outlives the block."""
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
        conditions = Conditions(
            experiment.timeout, experiment.fit_timeout, experiment.device, experiment.cache, scratch
        )
        local = opened.enter_context(closing(LocalPool(experiment.jobs, conditions.id)))
        pool: Pool = opened.enter_context(closing(DaskPool(scheduler, conditions.id))) if scheduler else local
        device = cache(partial(device_of, conditions, pool))
        systems = inspect_systems(experiment.members, conditions, local, device)
        if experiment.device not in ("auto", "cpu"):
            device()  # a GPU that is missing is refused, even if no system would use it
        for dataset, system in product(datasets, systems):
            ask_for_entities(dataset, system)
        for parser in {each.parser for dataset in datasets for each in (dataset, dataset.training_dataset)}:
            # A pipeline's folder is here, and perhaps nowhere else.
            parser.parse_batches = partial(parse_in_workers, conditions, local if parser.is_path else pool)
        uncacheable = dict.fromkeys(name for each in systems for name in each.traits.uncacheable_plugins)
        if uncacheable and experiment.cache:
            print(
                f"Not cached: {', '.join(uncacheable)}. To reuse a system's outputs, or to resume it, give it a "
                "version, or put it in a plug-in file and list the files that it reads in its depends_on.",
                file=sys.stderr,
            )
        yield RunContext(experiment, datasets, systems, metrics, local, pool)


def execute(context: RunContext) -> Results:
    """Compute the experiment's results. Each training corpus and size is run apart, and the parts are merged."""
    experiment, count = context.experiment, len(context.experiment.corpora)
    copies = experiment_copy(experiment)  # now, since a plug-in may be edited while it runs
    for dataset, size in product([] if experiment.folds else context.datasets, experiment.train_size):
        TrainingSet(dataset.training_dataset, size)  # a size that is too large is refused before any training
    parts = [
        _run_part(context, context.datasets[first : first + count], size)
        for first in range(0, len(context.datasets), count)
        for size in experiment.train_size or [None]
    ]
    if experiment.train_size and not any(row.training.size for part in parts for row in part.manifest.rows):
        raise CompsuiteError(
            "none of these systems learns here; leave out --train-size, or name one that does"
        )
    whole = merge(parts) if len(parts) > 1 else parts[0]
    reused = sum(part.manifest.outputs_from_cache for part in parts)
    tuning = pd.concat([part.tuning for part in parts], ignore_index=True) if experiment.tune else None
    manifest = whole.manifest.but(outputs_from_cache=min(reused, len(whole.outputs)))
    return replace(whole, manifest=manifest, tuning=tuning, copies=copies)


def _rows(experiment: Experiment, datasets: Iterable[Dataset], systems: Sequence[System]) -> list[PlannedRow]:
    return [row for each in datasets for row in product([each], experiment.budgets_of(each.label), systems)]


def _run_part(context: RunContext, datasets: Sequence[Dataset], size: int | None) -> Results:
    """Compute the results of one training corpus and size. Under --tune, only the best of each grid is run."""
    experiment, tuning, winners = context.experiment, None, {}
    if experiment.tune:
        members = [s for s in context.systems if any(s.name in grid for grid in experiment.grids)]
        tuning = choose(
            _compute(context, _rows(experiment, map(dev_dataset, datasets), members), size), experiment
        )
        train_corpora = {dataset.label: dataset.training_dataset.label for dataset in datasets}
        tuning = tuning.assign(train_corpus=tuning["corpus"].map(train_corpora), train_size=size)
        chosen = tuning.query("chosen == 1").to_dict("records")
        winners = {(c["corpus"], c["budget"], experiment.grids[c["grid"] - 1]): c["system"] for c in chosen}

    def aliases(corpus: str, budget: str, system: str) -> dict[str, str | None]:
        """The `as` of each row that shows this system, with the metric that chose it for the row, if any did."""
        found: dict[str, str | None] = {}
        for alias, group in experiment.entries:
            if (winner := winners.get((corpus, budget, group))) == system:
                found[alias] = experiment.tune
            elif winner is None and system in group:
                found.setdefault(alias, None)
        return found

    def named(row: RowRecord) -> Iterator[RowRecord]:
        for alias, metric in aliases(*row.key).items():
            shows_size = row.training.size and (not alias or len(experiment.train_size) > 1)
            yield row.but(alias=alias, tuned_by=metric, variant=str(row.training.size) if shows_size else "")

    rows = [
        (d, b, s) for d, b, s in _rows(experiment, datasets, context.systems) if aliases(d.label, b, s.name)
    ]
    results = _compute(context, rows, size)
    # A system that has several names is run once, and its outputs are copied for each name after the first.
    records = [(row, list(named(row))) for row in results.manifest.rows]
    copies = (results.only([row]).relabelled([other]) for row, own in records for other in own[1:])
    return replace(reduce(join, copies, results.relabelled([own[0] for _, own in records])), tuning=tuning)


def _compute(context: RunContext, rows: Sequence[PlannedRow], size: int | None) -> Results:
    """Run and score each corpus, budget and system."""
    seeds, count = context.experiment.seeds, context.experiment.folds
    check_size(sum(len(d.split(d.scored)) * len(seeds_of(system, seeds, size)) for d, _, system in rows))
    datasets = dict.fromkeys(dataset for dataset, _, _ in rows)
    folds = {dataset: make_folds(dataset, count) for dataset in datasets if count}
    jobs, cells = plan_jobs([(part, b, s) for d, b, s in rows for part in folds.get(d, [d])], seeds, size)
    for dataset in datasets:
        dataset.depths  # noqa: B018 - the slices need them anyway, and they then reach workers with the parse
    dispatcher = Dispatcher(context.local, context.pool)
    answers = dispatcher.run(jobs)
    if len(dispatcher.refused) == len(cells):
        raise CompsuiteError(dispatcher.refused[cells[0]])
    answers = {cell: answers[cell] for cell in cells}
    if folds:
        answers = joined_answers(answers, chain(*folds.values()))
    records = [manifest_row(s, folds.get(d, [d])[0], b, size).but(corpus=d.label) for d, b, s in rows]
    parsed = {(d.label, b, s.name): d for d, b, s in rows if "parse" in s.traits.needs}
    timed = {cell: _with_parse_time(own, parsed.get(cell[:3])) for cell, own in answers.items()}
    results = assemble(timed, records, datasets, context.experiment, context.metrics, context.inputs)
    return replace(results, manifest=results.manifest.but(outputs_from_cache=dispatcher.reused))


def _with_parse_time(answers: list[Answer], parsed: Dataset | None) -> list[Answer]:
    """Add each sentence's parsing time to its answer's. It is parsed once, for all systems that need that."""
    if parsed is None:
        return answers
    times = (parsed.parser.seconds.get(example.sentence.words, 0) for example in parsed.examples)
    return [a if a.seconds is None else a._replace(seconds=a.seconds + t) for a, t in zip(answers, times)]
