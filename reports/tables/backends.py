"""The table of a contest between back ends: proofs, agreement and times."""

from __future__ import annotations

import numpy as np
import pandas as pd

from compsuite.compressor import FAILURES
from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import TOLERANCE, Contest, contests
from compsuite.reports.tables.layouts import significant
from compsuite.reports.tables.scores import mark_best
from compsuite.reports.tables.table import Cell, Column, Row, Table

_LEGEND = (
    "optimal: proved so. feasible: stopped early. agree: the objective is within one part in a million of "
    "the best that any found. handed on: solved by another back end. fastest: proved optimal first."
)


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
        [_LEGEND, f"Timed on: {hardware}.", *comparison.notes],
        comparison.signature(["seconds"]),
    )


def _handed_on(solvers: pd.Series, asked: str) -> pd.Series:
    # A merged run may have added its own name, after a space.
    return solvers.notna() & (solvers != asked.partition(" ")[0])
