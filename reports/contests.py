"""Systems that met the same problems with different back ends."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from compsuite.errors import CompsuiteError
from compsuite.reports.comparison import Comparison, first_seed
from compsuite.specs import SystemSpec

TOLERANCE = 1e-6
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
