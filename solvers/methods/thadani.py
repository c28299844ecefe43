"""Thadani and McKeown (2013): an output's score is that of its tokens, its bigrams and a tree over it.

The tree may use any arcs, and not only the source's, so the best output is NP-hard to find.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from compsuite.core.sentence import Mask, Sentence
from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.backends.native.search import Search
from compsuite.solvers.linear.columns import HEAD, LABEL, TOKEN_FACTS, Table, token_table
from compsuite.solvers.linear.features import Indices, Templates
from compsuite.solvers.linear.model import Violation
from compsuite.solvers.linear.parts import Vector, counted
from compsuite.solvers.methods.mcdonald import Bigrams, McDonald
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.solving import DEFAULT_BACKEND, require_support, solve

# i is the arc's head and j its dependent. `line` is how they are related in the source's tree, `via` is the label under
# i on the way down to j, and `reach` is the side and the distance.
ARC_FACTS = ("line", "via", "reach")
ARC_FEATURES = Templates(
    (
        "line, line i.tag, line j.tag, line j.label, line i.label, line i.tag j.tag, line i.label j.label, "
        "line i.stem j.label, line i.tag j.stem, line via j.label, via i.tag, line reach, reach i.tag j.tag"
    ).split(", "),
    ARC_FACTS,
)
_PARENT, _GRANDPARENT, _ANCESTOR, _SIBLING, _DESCENDANT = range(1, 6)
_STEPS_IN_TRAINING = 8


def _arc_table(sentence: Sentence) -> Table:
    size = len(sentence) + 2
    table = token_table(sentence, sentence.heads, len(ARC_FACTS) * size)
    line, via, reach = table[len(TOKEN_FACTS) :].reshape(-1, size, size)
    heads, (i, j) = table[HEAD], np.ogrid[:size, :size]
    line[heads[i] == heads[j]] = _SIBLING
    tokens = below = np.arange(1, size - 1)
    relation = _PARENT
    while len(tokens):
        above = heads[below]
        line[above, tokens] = relation
        line[tokens, above] = _DESCENDANT
        via[above, tokens] = table[LABEL, below]
        tokens, below, relation = tokens[above > 0], above[above > 0], min(relation + 1, _ANCESTOR)
    reach[:] = 2 * np.minimum(np.frexp(i - j)[1], 4) + (i < j)
    return table


class BigramsAndArcs(Bigrams):
    """McDonald's features, and those of each arc that a tree over the output could have."""

    def __init__(self, sentence: Sentence) -> None:
        super().__init__(sentence)
        self._arc_table = _arc_table(sentence)

    def problem(self, weights: Scores) -> Problem:
        arcs = ARC_FEATURES.pair_scores(self._arc_table, weights, rising=False)
        return replace(super().problem(weights), arcs=arcs[:-1, :-1])

    def vector_with_tree(self, keep: Sequence[bool], heads: Indices, problem: Problem) -> Vector:
        kept = np.flatnonzero(keep) + 1
        arcs = ARC_FEATURES.indices(self._arc_table, heads[kept], kept)
        return counted(np.append(self.vector(keep, problem)[0], arcs))

    def projected_heads(self, keep: Sequence[bool]) -> Indices:
        """Return the position of each token's nearest kept ancestor in the source's tree."""
        heads, stays = self._arc_table[HEAD], np.array([True, *keep, True])
        while not stays[heads].all():
            heads = np.where(stays[heads], heads, heads[heads])
        return heads


@dataclass(kw_only=True, eq=False)
class Thadani(McDonald):
    """`mcdonald` with scores for a tree over the output, and with a loss that counts wrong bigrams and arcs too."""

    most_epochs, enough_steps = 3, 25_000

    def __post_init__(self) -> None:
        super().__post_init__()
        for backend in filter(None, (self.backend, self.warm_start)):
            require_support(backend, "arcs")

    def features(self, sentence: Sentence) -> BigramsAndArcs:
        return BigramsAndArcs(sentence)

    def find_violation(
        self, sentence: Sentence, reference: Mask, weights: Scores, step: int
    ) -> Violation | None:
        """Find a rival output. At every other step it has the reference's length, to learn `gold` as well as `free`."""
        parts, n = self.features(sentence), len(sentence)
        heads, path = parts.projected_heads(reference), np.flatnonzero([True, *reference, True])
        # A wrong part and a missing one each cost a half. If only wrong ones did, it would learn to keep too little.
        bigram_costs, arc_costs = np.full((n + 2, n + 2), 0.5), np.full((n + 1, n + 1), 0.5)
        bigram_costs[path[:-1], path[1:]] = arc_costs[heads[path[1:-1]], path[1:-1]] = -0.5
        scores = parts.problem(weights)
        tokens = scores.tokens + np.where(reference, -1, 1)
        bigrams, arcs = scores.bigrams + bigram_costs, scores.arcs + arc_costs
        least, most = (sum(reference),) * 2 if step % 2 else (1, n)
        problem = Problem(tokens, bigrams=bigrams, min_length=least, max_length=most, arcs=arcs)
        # Any strong rival teaches, so a few steps towards the strongest are enough.
        rival = Search(problem, root_steps=_STEPS_IN_TRAINING).run(math.inf, prove=False).keep or reference
        its_heads, its_path = best_tree(arcs, np.array(rival))[1], np.flatnonzero([True, *rival, True])
        loss = np.not_equal(reference, rival).sum() + sum(reference) + 0.5
        kept = its_path[1:-1]
        loss += bigram_costs[its_path[:-1], its_path[1:]].sum() + arc_costs[its_heads[kept], kept].sum()
        if not loss:
            return None
        right = parts.vector_with_tree(reference, heads, problem)
        return Violation(right, parts.vector_with_tree(rival, its_heads, problem), loss)

    def warm_up(self) -> None:
        super().warm_up()
        if self.backend == DEFAULT_BACKEND:  # it hands its longest searches to HiGHS
            solve(Problem(np.ones(2), bigrams=np.eye(4), arcs=np.eye(3)), "highs")
