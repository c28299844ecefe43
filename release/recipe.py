"""The recipe of the stored baselines, `baselines.toml`, as single runs: one system with one seed."""

import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from compsuite.core.budget import BudgetRule
from compsuite.matrix.baselines.baseline_store import EVERY_LENGTH, SUFFIX, checksums, read_store
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.experiment_values import load_experiment
from compsuite.systems.specs import SystemSpec
from release import ROOT

RECIPE = ROOT / "benchmarks" / "baselines.toml"
"""Every stored row names this path in its command."""
RESTORED = "google-210k"
OF_THE_SUFFIX = {"final_pairs": "27968", "model": "bundled"}
"""The options that `@210k` stands for in a name."""


@cache
def parts() -> dict[str, Experiment]:
    """A part is run one system at a time. With all its seeds, it may be over the limit for one run."""
    recipe = tomllib.loads(RECIPE.read_text(encoding="utf-8"))
    return {
        name: replace(load_experiment(RECIPE, {"seeds": 1}, name), seeds=(recipe | own)["seeds"])
        for name, own in recipe["parts"].items()
    }


class Step(NamedTuple):
    """`seed` is None for a system that runs only once."""

    part: str
    system: str
    seed: int | None

    @property
    def spec(self) -> str:
        spec = SystemSpec.parse(self.system)
        return str(
            SystemSpec(spec.name, spec.options | ({} if self.seed is None else {"seed": str(self.seed)}))
        )

    @property
    def command(self) -> str:
        file = f"{RECIPE.parent.name}/{RECIPE.name}"
        return shlex.join(["compsuite", "run", file, "--part", self.part, "--system", self.spec])

    @property
    def name(self) -> str:
        """The name of its stored rows, which shows every option that the recipe's other rows do not have."""
        spec = SystemSpec.parse(self.system)
        own = {key: value for key, value in spec.options.items() if OF_THE_SUFFIX.get(key) != value}
        return str(SystemSpec(spec.name if own == spec.options else spec.name + SUFFIX, own))

    @property
    def cells(self) -> list[tuple[str, str, str, int]]:
        """The corpus, budget, name and seed of each entry that it makes."""
        part = parts()[self.part]
        return [
            (corpus, budget, self.name, self.seed or 0)
            for corpus in part.corpora
            for budget in stored_budgets(part, corpus)
        ]


def stored_budgets(part: Experiment, corpus: str) -> list[str]:
    """The exact lengths, which come first, are one entry."""
    others = [budget for budget in part.budgets_of(corpus) if BudgetRule.parse(budget).kind != "exact"]
    longest = len(part.budgets_of(corpus)) - len(others)
    return [f"{EVERY_LENGTH}{longest}", *others] if longest else others


def steps() -> Iterator[Step]:
    """Every system's first seed comes before any second one."""
    for seed in range(max(part.seeds for part in parts().values())):
        for name, part in parts().items():
            for system in part.members:
                if not _runs_once(system) and seed < part.seeds:
                    yield Step(name, system, seed)
                elif _runs_once(system) and seed == 0:
                    yield Step(name, system, None)


@cache
def _runs_once(system: str) -> bool:
    spec = SystemSpec.parse(system)
    return "model" in spec.options or spec.build().deterministic


def missing() -> list[Step]:
    """The steps that have not made all their entries."""
    commands = {
        (corpus, entry.budget, entry.system, entry.seed): entry.record["provenance"]["command"]
        for corpus in checksums()
        for entry in read_store(corpus).entries
    }
    return [step for step in steps() if any(commands.get(cell) != step.command for cell in step.cells)]
