"""What back ends said of their problems, held against the solutions that any of them found."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from compsuite.core.merit import OF_SOLVERS
from compsuite.core.spec import Spec
from compsuite.results.manifest import MetricRecord, Row
from compsuite.results.run import Results
from compsuite.results.summary import KEYS, ROW

REFUTED = "refuted"
TOLERANCE = 1e-6
_ROUNDING = 1e-13


def method_and_backend(row: Row) -> tuple[str, str]:
    """A row's system without its back end, and that back end, which is "" if it is not named."""
    if row.origin == "scored":  # a file's name need not be a specification
        return row.system, ""
    spec = Spec.parse(row.name)
    others = {key: value for key, value in sorted(spec.options.items()) if key != "backend"}
    return str(Spec(spec.name, others)), spec.options.get("backend", "")


def problems_of(row: Row) -> Hashable:
    """What rows that met the same problems have in common."""
    return row.corpus, row.budget, method_and_backend(row)[0], row.training


def judge(outputs: pd.DataFrame, rows: Sequence[Row]) -> pd.DataFrame:
    """For each output, its `gap` in percent, and whether a claim of it is `refuted`.

    A method's problems run from strict to relaxed, and the one that counts is the first that any back end solved.
    """
    own = outputs[["objective", "bound", "infeasible"]].astype(float)
    stage, numbers = own["infeasible"], dict[Hashable, int]()
    methods = pd.Series({row.key: numbers.setdefault(problems_of(row), len(numbers)) for row in rows})
    method = methods.reindex(pd.MultiIndex.from_frame(outputs[ROW])).to_numpy()
    problem = outputs.groupby([method, "seed", "id"], sort=False).ngroup()
    first = stage.where(own["objective"].notna()).groupby(problem).transform("min")
    objective, bound = own["objective"].where(stage == first), own["bound"].where(stage == first)
    best = objective.groupby(problem).transform("max")

    def shortfall(values: pd.Series) -> pd.Series:
        share = (best - values) / np.maximum(best.abs(), values.abs())
        return share.where((share > TOLERANCE) & (best - values > _ROUNDING), 0.0)

    gap = shortfall(objective).clip(upper=1).where(objective.notna(), 1.0).where(best.notna())
    refuted = (stage > first) | (shortfall(bound) > 0) | ((outputs["status"] == "optimal") & (gap > 0))
    return pd.DataFrame({"gap": 100 * gap, REFUTED: refuted.astype(int)})


def with_verdicts(run: Results) -> Results:
    """The run with `refuted` and the metrics of `OF_SOLVERS` among its scores, if it has any objective."""
    if run.outputs["objective"].isna().all():
        return run
    columns = [*OF_SOLVERS, REFUTED]
    found = run.outputs.join(judge(run.outputs, run.manifest.rows))
    found = found[[*KEYS, *columns]].astype(dict.fromkeys(OF_SOLVERS, float))
    scores = run.scores.drop(columns=columns, errors="ignore").merge(found, how="left", on=KEYS)
    records = {
        name: MetricRecord(kind="solver", best=best, summary=text)
        for name, (best, text) in OF_SOLVERS.items()
    }
    return replace(run, manifest=run.manifest.but(metrics=run.manifest.metrics | records), scores=scores)
