"""Checking back ends' claims (optimal, infeasible, a bound) against the solutions that any of them found."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from compsuite.core.merit import OF_SOLVERS
from compsuite.core.spec import OF_BACKEND, Spec
from compsuite.results.manifest import MetricRecord, RowRecord
from compsuite.results.run import Results
from compsuite.results.summary import KEYS, ROW

REFUTED = "refuted"
TOLERANCE = 1e-6
_ROUNDING = 1e-13
_PROBLEM = [*ROW, "id"]


def method_and_backend(row: RowRecord) -> tuple[str, str]:
    # A file's name need not be a specification.
    return (row.system, "") if row.origin == "scored" else split_backend(row.name)


def split_backend(system: str) -> tuple[str, str]:
    """Split a system into its method and its back end, each with its options. A back end that is not given is ""."""
    spec = Spec.parse(system)
    own = {k: v for k, v in spec.options.items() if k.partition(".")[0] in ("backend", "warm_start")}
    method = Spec(spec.name, {key: value for key, value in sorted(spec.options.items()) if key not in own})
    name = own.pop("backend", "")
    return str(method), str(Spec(name, {key.removeprefix(OF_BACKEND): value for key, value in own.items()}))


def distance(higher: Any, lower: Any, best: Any) -> Any:
    """A difference d of objectives as the share d / (d + |best|), which is under 1 whatever their signs."""
    difference = np.maximum(higher - lower, 0)
    share = difference / (difference + np.abs(best) + (best == 0))
    return share * ((share > TOLERANCE) & (difference > _ROUNDING))


def problems_of(row: RowRecord) -> Hashable:
    """A key that is equal for rows whose back ends were given the same problems."""
    return row.corpus, row.budget, method_and_backend(row)[0], row.training


def best_known(run: Results) -> pd.DataFrame:
    """For each output, the best known `objective` and `bound` of its problem, which only the hard set has."""
    known = {
        (*row.key, id): values
        for row in run.manifest.rows
        for id, values in run.manifest.corpora[row.corpus].best_known.items()
        if method_and_backend(row)[0] == row.corpus
    }
    found = pd.DataFrame(
        [(*key, *values) for key, values in known.items()], columns=[*_PROBLEM, "objective", "bound"]
    )
    found = run.outputs[_PROBLEM].merge(found, how="left").set_index(run.outputs.index)
    return found[["objective", "bound"]].astype(float)


def judge(outputs: pd.DataFrame, rows: Sequence[RowRecord], known: pd.Series) -> pd.DataFrame:
    """For each output, the metrics of `OF_SOLVERS`, and whether a claim of it is `refuted`.

    A method's problems run from strict to relaxed, and the one that counts is the first that any back end solved.
    `known` has the objective of any solution from before the run.
    """
    own = outputs[["objective", "bound", "infeasible"]].astype(float)
    stage, numbers = own["infeasible"], dict[Hashable, int]()
    methods = pd.Series({row.key: numbers.setdefault(problems_of(row), len(numbers)) for row in rows})
    method = methods.reindex(pd.MultiIndex.from_frame(outputs[ROW])).to_numpy()
    problem = outputs.groupby([method, "seed", "id"], sort=False).ngroup()
    first = stage.where(own["objective"].notna()).groupby(problem).transform("min").mask(known.notna(), 0)
    objective, bound = own["objective"].where(stage == first), own["bound"].where(stage == first)
    best = objective.groupby(problem).transform("max").pipe(np.fmax, known)

    gap = distance(best, objective, best).where(objective.notna(), 1.0).where(best.notna())
    refuted = (
        (stage > first) | (distance(best, bound, best) > 0) | ((outputs["status"] == "optimal") & (gap > 0))
    )
    # A heuristic has no bound gap. For a back end that searches for proofs, no bound is the worst bound.
    of_row = [outputs[key] for key in ROW]
    seeks_proofs = (own["bound"].notna() | (outputs["status"] == "feasible")).groupby(of_row).transform("any")
    bound_gap = distance(bound, best, best).mask(seeks_proofs & bound.isna() & best.notna(), 1.0)
    found = outputs[["objective", "bound", "nodes"]].astype(float).assign(bound_gap=100 * bound_gap)
    # A mean is over the sentences for which each back end that ever gives the figure has one.
    for name, values in list(found.items()):
        gives = values.notna().groupby(of_row).transform("any")
        found[f"{name}:weight"] = (values.notna() | ~gives).groupby(problem).transform("all").astype(int)
    return found.assign(gap=100 * gap, **{REFUTED: refuted.astype(int)})


def with_verdicts(run: Results) -> Results:
    """The run with `refuted` and the metrics of `OF_SOLVERS` among its scores, if it has any objective."""
    if run.outputs["objective"].isna().all():
        return run
    known = best_known(run)
    found, corpora = judge(run.outputs, run.manifest.rows, known["objective"]), dict(run.manifest.corpora)
    # The hard set's objectives are whole, so a bound counts as its whole part.
    is_tighter = (found["bound"] + 1e-3 < known["bound"]) & (found[REFUTED] == 0)
    for name, beats in (("objective", found["objective"] > known["objective"]), ("bound", is_tighter)):
        for (corpus, system), ids in run.outputs[beats].groupby(["corpus", "system"])["id"]:
            note = f"{system} beat the best known {name} of {', '.join(ids.unique())}."
            corpora[corpus] = corpora[corpus].noting(note)
    scores = run.scores.drop(columns=list(found), errors="ignore")
    scores = scores.merge(run.outputs[KEYS].join(found), how="left", on=KEYS)
    records = {
        name: MetricRecord(kind="solver", best=best, summary=text)
        for name, (best, text) in OF_SOLVERS.items()
    }
    manifest = run.manifest.but(metrics=run.manifest.metrics | records, corpora=corpora)
    return replace(run, manifest=manifest, scores=scores)
