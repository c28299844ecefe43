"""How far TD(λ) falls short of the exact optimum of its own reward."""

from collections.abc import Sequence

import pandas as pd

from compsuite.reports.comparison import Comparison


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
    return [system for system in comparison.systems if comparison.rows[system].name.partition(":")[0] == name]
