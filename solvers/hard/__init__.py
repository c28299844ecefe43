"""The hard set: fixed problems for solvers, which `release/hard_set.py` made from real sentences."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.sentence import Sentence
from compsuite.solvers.constraints import Constraint
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Problem

FILE = Path(__file__).with_name("problems.npz")
FAMILIES = ("limits", "fusion", "articles")
LEVELS = 30
FORBIDDEN = -128
"""Each score is stored as a byte, and this one stands for −∞."""


def hard_problems(family: str | None = None) -> Iterator[Problem]:
    """Yield the hard set's problems, the smallest levels first, or those of `limits`, `fusion` or `articles`.

    Their names are such as `hard/fusion-07/free`.
    """
    if family not in (None, *FAMILIES):
        raise unknown("family", str(family), FAMILIES)
    families = [family] if family else FAMILIES
    return (_read(f"{name}-{level:02}") for level in range(1, LEVELS + 1) for name in families)


def _read(id: str) -> Problem:
    with np.load(FILE) as stored:
        fields = json.loads(stored[id].tobytes())
        for name in fields.pop("arrays"):
            scores = stored[f"{id}.{name}"]
            fields[name] = np.where(scores == FORBIDDEN, -np.inf, scores)
    if count := fields.pop("count"):
        fields["constraints"] = [Constraint(dict.fromkeys(range(len(fields["tokens"])), 1), count, count)]
    return Problem(**fields, name=f"hard/{id}/free")


class Hard(ILPCompressor):
    """The stored problem that a sentence of the corpus `hard` stands for."""

    deterministic = True

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        id = sentence.words[0].partition("/")[0]
        if not budget.free or id.partition("-")[0] not in FAMILIES:
            raise CompsuiteError(
                "the system hard needs the corpus hard and the budget free; run the experiment hard"
            )
        yield _read(id)

    def warm_up(self) -> None:
        super().warm_up()
        self.warm_up_on(Problem(np.ones(2), bigrams=np.eye(4), arcs=np.eye(3)))
        self.warm_up_on(Problem(np.ones(2), bigrams=np.eye(4), concepts=[(1, [[0]])]))
