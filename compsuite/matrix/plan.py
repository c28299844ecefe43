"""From an experiment's systems to jobs: each job is one fit, and the systems that decode with it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from compsuite.core.budget import BudgetRule
from compsuite.matrix.data import Dataset
from compsuite.matrix.samples import Sample
from compsuite.matrix.systems import System
from compsuite.matrix.workers.messages import Setup
from compsuite.results.run import Cell


@dataclass
class Member:
    """One system with one seed, and the cells that it fills."""

    system: System
    setup: Setup
    cells: dict[Cell, Dataset] = field(default_factory=dict)


@dataclass
class Job:
    """If `saves`, the job fits `setup` and its members load that model. Otherwise its one member fits itself."""

    setup: Setup
    teacher: Dataset
    needs: frozenset[str]
    saves: bool
    members: dict[tuple[str, str], Member] = field(default_factory=dict)


def job_for(system: System, teacher: Dataset, rule: BudgetRule, seed: int) -> tuple[Job, Member]:
    """The key of the job's setup is the one name of its fitted model."""
    needs, learner = system.needs(rule), system.learner
    teacher.require_training(system.name, needs)
    dev = teacher.calibration(system.name, needs)
    if learner and needs & {"train", "text"}:
        taught = needs & learner.needs(rule)
        fit = learner.keyed(
            0 if "seed" in learner.traits.decode_options else seed, teacher.training_key(taught)
        )
        setup = replace(system.keyed(seed, fit.key, teacher.training_key(needs - {"train", "text"})), dev=dev)
        return Job(fit, teacher, taught, saves=True), Member(system, setup)
    setup = replace(system.keyed(seed, teacher.training_key(needs)), dev=dev)
    return Job(setup, teacher, needs, saves=False), Member(system, setup)


def plan_jobs(
    rows: Iterable[tuple[Dataset, str, System]], seeds: int, size: int | None
) -> tuple[list[Job], list[Cell]]:
    """The jobs for each corpus, budget and system, and all cells in table order."""
    jobs: dict[tuple[str, str | None], Job] = {}
    cells, sample = [], cache(Sample)
    for dataset, budget, system in rows:
        rule, typed = BudgetRule.parse(budget), system.name
        dataset.admit(typed, system.traits, system.needs(rule))
        dataset.teacher.require_training(typed, system.needs(rule))
        for seed in system.seeds(seeds, sampled := system.samples(rule, size)):
            job, member = job_for(
                system, sample(dataset.teacher, size, seed) if sampled else dataset.teacher, rule, seed
            )
            job = jobs.setdefault((job.setup.key, None if job.saves else typed), job)
            cells.append(Cell(dataset.label, budget, typed, seed))
            job.members.setdefault((typed, member.setup.key), member).cells[cells[-1]] = dataset
        dataset.split(dataset.scored, parsed="parse" in system.needs(rule))  # a missing parser is refused now
    return list(jobs.values()), cells
