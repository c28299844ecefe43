"""Systems that met the same problems with different back ends."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from compsuite.reports.comparison import Comparison, first_seed
from compsuite.results.claims import REFUTED, distance, method_and_backend, problems_of
from compsuite.results.summary import KEYS

_SHORTEST_TIME = 1e-9
_MOMENTS = 60


@dataclass(frozen=True)
class Contest:
    """Systems that differ only in their back end. `outputs` has a row for each sentence."""

    method: str
    backends: dict[str, str]
    outputs: pd.DataFrame
    known: pd.Series
    """The best known objectives, by sentence."""

    def field(self, name: str) -> pd.DataFrame:
        """One field of the outputs, with a column for each system."""
        return self.outputs[name][list(self.backends)]

    @property
    def statuses(self) -> pd.DataFrame:
        """The statuses that the back ends gave, with `refuted` where a claim is false."""
        return self.field("status").mask(self.field(REFUTED).astype(bool), REFUTED)

    @property
    def seconds(self) -> pd.DataFrame:
        """Each problem's own solving time. Where a run has none, the sentence's whole time stands in."""
        return self.field("solving_seconds").astype(float).fillna(self.field("seconds").astype(float))

    @property
    def ratios(self) -> pd.DataFrame:
        """Dolan and Moré's performance ratios: time over the best time, and infinite without a proof."""
        proved = self.seconds.clip(lower=_SHORTEST_TIME).where(self.statuses == "optimal")
        return proved.div(proved.min(axis=1), axis=0).fillna(np.inf)

    @cached_property
    def _steps(self) -> dict[str, list[tuple[np.ndarray, np.ndarray]]]:
        """The times at which each system found better answers, and their gaps, for each sentence that any solved."""
        counted, seconds = self.field("gap") < 100, self.seconds
        solved = self.field("objective").astype(float).where(counted).assign(known=self.known)
        best = solved.max(axis=1).dropna()

        def steps(id: str, system: str) -> tuple[np.ndarray, np.ndarray]:
            found = self.outputs.at[id, ("incumbents", system)]
            if not isinstance(found, list):
                found = [[seconds.at[id, system], self.outputs.at[id, ("objective", system)]]]
            times, scores = np.array(found if counted.at[id, system] else [], float).reshape(-1, 2).T
            return times, np.array([1, *distance(best[id], scores, best[id])])

        return {system: [steps(id, system) for id in best.index] for system in self.backends}

    def primal_integrals(self, limit: float) -> pd.Series:
        """Berthold's measure: the mean area under a sentence's gap, as a share, from 0 to the time limit."""
        areas = {
            system: [np.diff([0, *np.minimum(times, limit), limit]) @ gaps for times, gaps in own]
            for system, own in self._steps.items()
        }
        return pd.DataFrame(areas).mean()

    @cached_property
    def gaps_in_time(self) -> pd.DataFrame:
        """Each system's mean gap in percent, at times from before the first answer to after the last."""
        if not (
            times := [max(t, _SHORTEST_TIME) for own in self._steps.values() for each, _ in own for t in each]
        ):
            return pd.DataFrame()
        moments = np.geomspace(min(times) / 2, max(times) * 2, _MOMENTS)
        means = {
            system: 100
            * np.mean([gaps[np.searchsorted(found, moments, "right")] for found, gaps in own], axis=0)
            for system, own in self._steps.items()
        }
        return pd.DataFrame(means, index=moments)

    def profile(self, system: str) -> pd.Series:
        """The percentage of sentences that it proved within each multiple of the fastest time at which that rises."""
        ratios = self.ratios[system]
        steps = np.unique([1, *ratios[np.isfinite(ratios)]])
        return pd.Series(100 * np.searchsorted(np.sort(ratios), steps, side="right") / len(ratios), steps)


def contests(comparison: Comparison) -> list[Contest]:
    """A contest for each method that was timed with several back ends."""
    groups: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for system in comparison.systems:
        groups[problems_of(comparison.rows[system])][system] = method_and_backend(comparison.rows[system])[1]
    found = []
    for backends in groups.values():
        if len(backends) > 1 and any(backends.values()):
            outputs = comparison.outputs[comparison.outputs["system"].isin(list(backends))]
            if outputs["seconds"].notna().any():
                wide = first_seed(_with_verdicts(outputs, comparison.scores)).pivot(
                    index="id", columns="system"
                )
                named = {
                    system: asked
                    if asked.partition(":")[0]
                    else _default_backend(wide["backend"][system]) + asked
                    for system, asked in backends.items()
                }
                method = method_and_backend(comparison.rows[next(iter(backends))])[0]
                known = comparison.record.best_known if method == comparison.corpus else {}
                objectives = pd.Series({id: objective for id, (objective, _) in known.items()}, dtype=float)
                found.append(Contest(method, named, wide, objectives))
    return found


def _with_verdicts(outputs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The outputs with their gaps and refutations, which count back ends that the report leaves out."""
    judged = outputs.merge(scores.reindex(columns=[*KEYS, "gap", "bound_gap", REFUTED]), on=KEYS)
    return judged.assign(**{REFUTED: judged[REFUTED] > 0})


def _default_backend(solvers: pd.Series) -> str:
    """The back end of a system that names none."""
    return next(iter(solvers.mode()), "default")
