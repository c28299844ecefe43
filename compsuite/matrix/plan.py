"""From an experiment's rows to jobs: each job is one fit, and the systems that decode with its model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from compsuite.core.budget import BudgetRule
from compsuite.core.spec import Spec
from compsuite.matrix.data.checks import check_can_run, require_training
from compsuite.matrix.data.dataset import Dataset
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.workers.messages import System, WorkerError
from compsuite.results.run import RowSeed
from compsuite.systems.models import ModelArchive

PlannedRow = tuple[Dataset, str, System]
"""A corpus, a budget and a system."""


@dataclass(eq=False)
class Job:
    """One fit of `learner`, and the systems that load its model. With no learner, its one system fits itself."""

    learner: System | None
    training: TrainingSet
    needs: frozenset[str]
    systems: dict[System, dict[RowSeed, Dataset]] = field(default_factory=dict)
    """The cells of each system, with their datasets. A cell of the matrix is one seed of one row."""
    model: ModelArchive | None = None
    error: WorkerError | None = None

    def prepared(self, system: System) -> System:
        """The system with the job's model, or else with the data to fit on."""
        if self.model or self.error:
            return replace(system, model=self.model, error=self.error)
        return replace(system, training=self.training.data(self.needs))


def job_for(system: System, training: TrainingSet, rule: BudgetRule, seed: int) -> tuple[Job, System]:
    """Return an empty job for the system, and the system with its seed and a key for all that decides its outputs."""
    needs, learner = system.needs(rule), system.learner
    require_training(training.dataset, system.name, needs)
    system = replace(system, dev=training.calibration(needs))
    if not (learner and needs & {"train", "text"}):
        return Job(None, training, needs), system.keyed(seed, training.key(needs))
    taught = needs & learner.needs(rule)
    learner = learner.keyed(0 if "seed" in learner.traits.decode_options else seed, training.key(taught))
    return Job(learner, training, taught), system.keyed(
        seed, learner.key, training.key(needs - {"train", "text"})
    )


def sample_size(system: System, budget: str, size: int | None) -> int | None:
    """The size of the system's training sample, or None if it learns from no pairs under this budget."""
    return size if "train" in system.needs(BudgetRule.parse(budget)) else None


def seeds_of(system: System, count: int, size: int | None = None) -> Sequence[int]:
    """The seeds to run. With `size`, each draws another sample, so a deterministic system has them all too."""
    traits = system.traits
    once = "seed" in Spec.parse(system.name).options if size else traits.deterministic or traits.has_its_seed
    return [traits.seed] if once else range(count)


def plan_jobs(rows: Iterable[PlannedRow], seeds: int, size: int | None) -> tuple[list[Job], list[RowSeed]]:
    """The jobs in the order to start them, and all cells in table order.

    First seeds go first, so that an interrupted run has the most rows. Of those, networks go first, and those with
    the most training pairs before the others, so that a run does not end with one long fit beside idle slots.
    """
    ranks: dict[Job, tuple[bool, int]] = {}
    jobs: dict[object, Job] = {}
    members: dict[tuple[str, str], System] = {}
    cells, training_set = [], cache(TrainingSet)
    for dataset, budget, system in rows:
        rule, pairs = BudgetRule.parse(budget), sample_size(system, budget, size)
        check_can_run(dataset, system.name, system.traits, system.needs(rule))
        for place, seed in enumerate(seeds_of(system, seeds, pairs)):
            job, keyed = job_for(system, training_set(dataset.training_dataset, pairs, seed), rule, seed)
            keyed = members.setdefault((keyed.name, keyed.key), keyed)
            job = jobs.setdefault(job.learner.key if job.learner else keyed, job)
            trains_network = system.traits.uses_torch and "train" in job.needs
            length = len(job.training.dataset.split("train")) if trains_network else 0
            ranks.setdefault(job, (place > 0, -length))
            cells.append(RowSeed(dataset.label, budget, system.name, seed))
            job.systems.setdefault(keyed, {})[cells[-1]] = dataset
        dataset.split(dataset.scored, parsed="parse" in system.needs(rule))  # a missing parser is refused now
    return sorted(ranks, key=ranks.__getitem__), cells
