"""Systems that met the same problems with different back ends."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compsuite.reports.comparison import Comparison, first_seed
from compsuite.results.claims import REFUTED, judge, method_and_backend
from compsuite.results.summary import KEYS

_SHORTEST_TIME = 1e-9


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
    def statuses(self) -> pd.DataFrame:
        """As the back ends gave them, but `refuted` where a claim is false."""
        return self.field("status").mask(self.field(REFUTED).astype(bool), REFUTED)

    @property
    def ratios(self) -> pd.DataFrame:
        """Dolan and Moré's performance ratios: time over the best time, and infinite without a proof."""
        seconds = self.field("seconds").astype(float).clip(lower=_SHORTEST_TIME)
        proved = seconds.where(self.statuses == "optimal")
        return proved.div(proved.min(axis=1), axis=0).fillna(np.inf)


def contests(comparison: Comparison) -> list[Contest]:
    methods: dict[str, dict[str, str]] = defaultdict(dict)
    for system in comparison.systems:
        method, backend = method_and_backend(system)
        methods[method][system] = backend
    found = []
    for method, backends in methods.items():
        if len(backends) > 1 and any(backends.values()):
            outputs = comparison.outputs[comparison.outputs["system"].isin(list(backends))]
            if outputs["seconds"].notna().any():
                wide = first_seed(_judged(outputs, comparison.scores)).pivot(index="id", columns="system")
                named = {
                    system: asked or _usual(wide["backend"][system]) for system, asked in backends.items()
                }
                found.append(Contest(method, named, wide))
    return found


def _judged(outputs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The scores were judged before any back end was left out of the report, so they may know of more refutations."""
    judged = outputs.join(judge(outputs))
    known = outputs[KEYS].merge(scores.reindex(columns=[*KEYS, REFUTED]), how="left", on=KEYS)[REFUTED]
    return judged.assign(**{REFUTED: (judged[REFUTED] > 0) | (known > 0).to_numpy()})


def _usual(solvers: pd.Series) -> str:
    """The back end of a system that names none."""
    return next(iter(solvers.mode()), "default")
