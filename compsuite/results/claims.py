"""What back ends said of their problems, held against the solutions that any of them found."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from compsuite.core.errors import CompsuiteError
from compsuite.metrics.definitions import OF_SOLVERS
from compsuite.results.run import Run
from compsuite.results.summary import KEYS
from compsuite.systems.specs import SystemSpec

REFUTED = "refuted"
TOLERANCE = 1e-6
_ROUNDING = 1e-13


def method_and_backend(system: str) -> tuple[str, str]:
    """Systems with the same method meet the same problems. The back end is "" if it is not named."""
    try:
        spec = SystemSpec.parse(system)
    except CompsuiteError:  # `score` names a system by its file, which need not be a specification
        return system, ""
    others = ",".join(f"{key}={value}" for key, value in sorted(spec.options.items()) if key != "backend")
    return f"{spec.name}:{others}".rstrip(":"), spec.options.get("backend", "")


def judge(outputs: pd.DataFrame) -> pd.DataFrame:
    """For each output, its `gap` in percent, and whether a claim of it is `refuted`.

    A method's problems run from strict to relaxed, and the one that counts is the first that any back end solved.
    """
    own = outputs.reindex(columns=["objective", "bound", "infeasible", "relaxed"]).astype(float)
    # Older run folders say only whether a problem was called infeasible, and not how many.
    stage = own["infeasible"].fillna(own["relaxed"])
    methods = {system: method_and_backend(system)[0] for system in outputs["system"].unique()}
    problem = outputs[KEYS].assign(system=outputs["system"].map(methods)).groupby(KEYS, sort=False).ngroup()
    first = stage.where(own["objective"].notna()).groupby(problem).transform("min")
    objective, bound = own["objective"].where(stage == first), own["bound"].where(stage == first)
    best = objective.groupby(problem).transform("max")

    def shortfall(values: pd.Series) -> pd.Series:
        share = (best - values) / np.maximum(best.abs(), values.abs())
        return share.where((share > TOLERANCE) & (best - values > _ROUNDING), 0.0)

    gap = shortfall(objective).clip(upper=1).where(objective.notna(), 1.0).where(best.notna())
    refuted = (stage > first) | (shortfall(bound) > 0) | ((outputs["status"] == "optimal") & (gap > 0))
    return pd.DataFrame({"gap": 100 * gap, REFUTED: refuted.astype(int)})


def with_verdicts(run: Run) -> Run:
    """The run with `refuted` and the metrics of `OF_SOLVERS` among its scores, if it has any objective.

    A plug-in's metric keeps its name.
    """
    outputs, metrics = run.outputs, run.manifest["metrics"]
    if outputs["objective"].isna().all():
        return run
    records = {
        name: {"best": best, "summary": summary, "of_solver": True}
        for name, (best, summary) in OF_SOLVERS.items()
        if name not in metrics or metrics[name].get("of_solver")
    }
    columns = [*records, *({REFUTED} - metrics.keys())]
    found = outputs.reindex(columns=[*KEYS, "objective", "nodes"]).join(judge(outputs))
    found = found[[*KEYS, *columns]].astype(dict.fromkeys(records, float))
    scores = run.scores.drop(columns=columns, errors="ignore").merge(found, how="left", on=KEYS)
    return replace(run, manifest=run.manifest | {"metrics": metrics | records}, scores=scores)
