"""Systems that met the same problems with different back ends."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compsuite.reports.comparison import Comparison, first_seed
from compsuite.results.claims import REFUTED, method_and_backend, problems_of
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
    groups: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for system in comparison.systems:
        groups[problems_of(comparison.rows[system])][system] = method_and_backend(comparison.rows[system])[1]
    found = []
    for backends in groups.values():
        if len(backends) > 1 and any(backends.values()):
            outputs = comparison.outputs[comparison.outputs["system"].isin(list(backends))]
            if outputs["seconds"].notna().any():
                wide = first_seed(_judged(outputs, comparison.scores)).pivot(index="id", columns="system")
                named = {
                    system: asked or _usual(wide["backend"][system]) for system, asked in backends.items()
                }
                found.append(
                    Contest(method_and_backend(comparison.rows[next(iter(backends))])[0], named, wide)
                )
    return found


def _judged(outputs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """With the verdicts of the whole run, which may know of a back end that the report leaves out."""
    judged = outputs.merge(scores.reindex(columns=[*KEYS, "gap", REFUTED]), on=KEYS)
    return judged.assign(**{REFUTED: judged[REFUTED] > 0})


def _usual(solvers: pd.Series) -> str:
    """The back end of a system that names none."""
    return next(iter(solvers.mode()), "default")
