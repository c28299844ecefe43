"""McDonald (2006): an output's score is the sum of w·f(x, i, j) over its bigrams, with w learned by MIRA."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from compsuite.budget import Budget
from compsuite.sentence import Sentence
from compsuite.solvers.clarke_lapata import constraint_stages
from compsuite.solvers.linear.features import Column, Indices, indices, token_columns
from compsuite.solvers.linear.model import LinearModel
from compsuite.solvers.problem import Problem, Scores

# Every token is kept or dropped, so one weight on keeping it stands for the paper's features of both kinds.
TOKEN_FEATURES = (
    "tag, <tag tag, tag >tag, <tag tag >tag, label, label tag, label ^label, label ^label ^^label, label ^tag side, "
    "label tag children, word, stem label, ^stem label, ^^stem ^label, entity, <capital capital >capital, negation, "
    "bracketed, quoted, depth, place, index, commas label"
).split(", ")
# i is the bigram's first token and j its second. i> and j< are the first and last of those dropped between.
BIGRAM_FEATURES = (
    "adjacent, gap, adjacent i.tag, adjacent j.tag, adjacent i.tag j.tag, adjacent i.label j.label, adjacent i.word, "
    "adjacent j.word, adjacent i.tag i.>tag, adjacent j.<tag j.tag, adjacent i.>tag j.<tag, adjacent i.>word, "
    "adjacent j.<word, adjacent i.>label j.<label, adjacent kin, kin i.tag j.tag, kin i.label j.label, "
    "adjacent i.children j.children, top, top i.tag, top j.tag, top orphans, orphans, brackets"
).split(", ")


def _bigram_columns(sentence: Sentence, columns: dict[str, Column]) -> dict[str, Column]:
    """Matrices over (i, j)."""
    i, j = np.ogrid[: len(sentence) + 2, : len(sentence) + 2]
    heads = np.array([-1, *(head + 1 for head in sentence.heads), -2])
    # The dropped span's highest token, and how many tokens outside the span hang from one inside it.
    rank = np.array([0, *sentence.depths, 0]) * len(heads) + np.arange(len(heads))
    top = np.roll(np.minimum.accumulate(np.where(j > i, rank, rank.max()), 1), 1, 1) % len(heads)
    arcs = np.pad((heads[1:-1, None] == j).cumsum(0).cumsum(1), ((1, 1), (0, 0)))
    arcs[-1] = arcs[-2]
    last = np.maximum(j - 1, i)
    orphans = arcs[-1, last] - arcs[-1, i] - (arcs[last, last] - arcs[last, i] - arcs[i, last] + arcs[i, i])
    opened = np.cumsum([0, *((word in "([") - (word in ")]") for word in sentence.words), 0])
    found = {
        "adjacent": j == i + 1,
        "gap": np.frexp(j - i)[1],
        "kin": (heads[i] == j) + 2 * (heads[j] == i) + 4 * (heads[i] == heads[j]),
        "top": np.where(j > i + 1, columns["label"][top], 0),
        "orphans": np.minimum(orphans, 3),
        "brackets": opened[last] != opened[i],
    }
    ends = {f"i.{name}": c[:, None] for name, c in columns.items()} | {
        f"j.{name}": c for name, c in columns.items()
    }
    return ends | found


class Bigrams:
    def __init__(self, sentence: Sentence) -> None:
        columns = token_columns(sentence, sentence.heads)
        self._tokens = indices(columns, TOKEN_FEATURES)[:, 1:-1]
        self._bigrams = indices(_bigram_columns(sentence, columns), BIGRAM_FEATURES)

    def problem(self, weights: Scores) -> Problem:
        return Problem(weights[self._tokens].sum(0), bigrams=weights[self._bigrams].sum(0))

    def features(self, keep: Sequence[bool]) -> Indices:
        path = np.flatnonzero([True, *keep, True])
        return np.concatenate(
            [self._tokens[:, path[1:-1] - 1], self._bigrams[:, path[:-1], path[1:]]], axis=None
        )


@dataclass(kw_only=True, eq=False)
class McDonald(LinearModel):
    """`constraints` adds Clarke and Lapata's C1 to C13 when it decodes."""

    constraints: bool = False

    margin = 1.0
    decode_options = frozenset({"backend", "constraints"})

    def parts(self, sentence: Sentence) -> Bigrams:
        return Bigrams(sentence)

    def step_size(self, loss: float, lead: float, squared_norm: float) -> float:
        """The least change that puts the reference ahead by the loss."""
        return max(0.0, (loss - lead) / squared_norm)

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        problem = self.problem(sentence, self.bias(budget))
        for constraints in constraint_stages(sentence) if self.constraints else [[]]:
            yield replace(problem, constraints=constraints).within(sentence, budget)
