"""How well the same problems were solved: by several back ends, and by TD(λ) against the exact optimum."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compsuite.compressor import FAILURES
from compsuite.errors import CompsuiteError
from compsuite.reports.comparison import Comparison, first_seed
from compsuite.reports.layouts import significant
from compsuite.reports.score_tables import mark_best
from compsuite.reports.table import Cell, Column, Row, Table
from compsuite.specs import SystemSpec

TOLERANCE = 1e-6
_SHORTEST_TIME = 1e-9
_LEGEND = (
    "optimal: proved so. feasible: stopped early. agree: the objective is within one part in a million of "
    "the best that any found. handed on: solved by another back end. fastest: proved optimal first."
)


@dataclass(frozen=True)
class Contest:
    """Systems that differ only in their back end. `outputs` has a row for each sentence."""

    method: str
    backends: dict[str, str]
    outputs: pd.DataFrame

    def field(self, name: str) -> pd.DataFrame:
        """One field of the outputs, with a column for each system."""
        return self.outputs[name][list(self.backends)]

    @property
    def ratios(self) -> pd.DataFrame:
        """Dolan and Moré's performance ratios: time over the best time, and infinite without a proof."""
        seconds = self.field("seconds").astype(float).clip(lower=_SHORTEST_TIME)
        proved = seconds.where(self.field("status") == "optimal")
        return proved.div(proved.min(axis=1), axis=0).fillna(np.inf)


def contests(comparison: Comparison) -> list[Contest]:
    methods: dict[str, dict[str, str]] = defaultdict(dict)
    for system in comparison.systems:
        try:
            spec = SystemSpec.parse(system)
        except CompsuiteError:  # `score` names a system by its file, which need not be a specification
            continue
        others = ",".join(f"{key}={value}" for key, value in sorted(spec.options.items()) if key != "backend")
        methods[f"{spec.name}:{others}".rstrip(":")][system] = spec.options.get("backend", "")
    found = []
    for method, backends in methods.items():
        if len(backends) > 1 and any(backends.values()):
            outputs = first_seed(comparison.outputs[comparison.outputs["system"].isin(list(backends))])
            if outputs["seconds"].notna().any():
                wide = outputs.pivot(index="id", columns="system")
                named = {
                    system: asked or _usual(wide["backend"][system]) for system, asked in backends.items()
                }
                found.append(Contest(method, named, wide))
    return found


def _usual(solvers: pd.Series) -> str:
    """The back end of a system that names none."""
    return next(iter(solvers.mode()), "default")


def backend_tables(comparison: Comparison) -> list[Table]:
    return [_backend_table(comparison, contest) for contest in contests(comparison)]


def _backend_table(comparison: Comparison, contest: Contest) -> Table:
    status, seconds = contest.field("status"), contest.field("seconds").astype(float)
    objectives, solvers = contest.field("objective").astype(float), contest.field("backend")
    best = objectives.max(axis=1).to_numpy()[:, None]
    counts = {
        "optimal": status == "optimal",
        "feasible": status == "feasible",
        "failed": status.isin(FAILURES),
        "agree": pd.DataFrame(np.isclose(objectives, best, TOLERANCE, TOLERANCE), columns=status.columns),
        "handed on": pd.DataFrame(
            {system: _handed_on(solvers[system], asked) for system, asked in contest.backends.items()}
        ),
        "fastest": contest.ratios == 1,
    }
    cells = {
        Column(name.replace(" ", "_"), name, "sentences", "counts"): {
            system: Cell(str(n), n) for system, n in flags.sum().items()
        }
        for name, flags in counts.items()
    }
    for name in ("median", "mean", "max"):
        times = {system: Cell(significant(t), t) for system, t in seconds.agg(name, skipna=False).items()}
        cells[Column(f"{name}_seconds", name, "seconds", "times")] = mark_best(times, "low", times)
    hardware = ", ".join(f"{key} {value}" for key, value in comparison.run.manifest["hardware"].items())
    hardware = "different hardware" if comparison.run.manifest.get("mixed_hardware") else hardware
    return Table(
        "backends",
        comparison.corpus,
        comparison.budget,
        f"{comparison.title}: back ends of {contest.method}",
        f"Times include model building, over {len(status):,} sentences.",
        list(cells),
        [
            Row(backend, {column: own[system] for column, own in cells.items()})
            for system, backend in contest.backends.items()
        ],
        [_LEGEND, f"Timed on: {hardware}.", *comparison.record["notes"]],
        comparison.signature(["seconds"]),
    )


def _handed_on(solvers: pd.Series, asked: str) -> pd.Series:
    # A merged run may have added its own name, after a space.
    return solvers.notna() & (solvers != asked.partition(" ")[0])


def reward_gaps(comparison: Comparison) -> dict[str, pd.DataFrame]:
    """For each `td-lambda`, the `length` and the `gap` in reward of each output that has a proved optimum."""
    outputs = comparison.outputs
    exact = outputs[
        outputs["system"].isin(_named(comparison, "td-lambda-exact")) & (outputs["status"] == "optimal")
    ]
    optima = exact["objective"].astype(float).groupby(exact["id"]).max()
    lengths = comparison.sentences.set_index("id")["length"]
    gaps = {}
    for system in _named(comparison, "td-lambda"):
        own = outputs[outputs["system"] == system]
        gap = own["id"].map(optima) - own["objective"].astype(float)
        gaps[system] = pd.DataFrame({"length": own["id"].map(lengths), "gap": gap}).dropna()
    return {system: frame for system, frame in gaps.items() if len(frame)}


def _named(comparison: Comparison, name: str) -> Sequence[str]:
    traits = comparison.run.manifest["systems"]
    return [system for system in comparison.systems if traits[system]["name"] == name]
