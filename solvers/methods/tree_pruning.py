"""Pruning a dependency tree by a tagger's keep-probabilities (after Wang et al. 2017), as a `Problem`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.sentence import ROOT, Example, Sentence
from compsuite.solvers.constraints import Constraints, Implication
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.relations import is_universal

REQUIRED_SHARE = 0.9


def required_relations(train: Iterable[Example]) -> tuple[str, ...]:
    """Return T′, the relations whose dependent is kept with over 90% of its kept heads."""
    seen: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    for example in train:
        arcs = list(zip(example.sentence.heads, example.sentence.deps))
        for keep in example.references:
            for token, (head, relation) in enumerate(arcs):
                if head != ROOT and keep[head]:
                    seen[relation] += 1
                    kept[relation] += keep[token]
    return tuple(sorted(relation for relation in seen if kept[relation] > REQUIRED_SHARE * seen[relation]))


def keeps_its_head(sentence: Sentence) -> list[Implication]:
    """A kept token needs its head: δ_i ≤ δ_p(i)."""
    return [arc for arc in enumerate(sentence.heads) if arc[1] != ROOT]


def keeps_required_dependents(sentence: Sentence, relations: Collection[str]) -> list[Implication]:
    """A kept head needs each dependent whose relation is in T′: δ_i ≥ δ_p(i).

    A noun needs its preposition. In the English labels that is its head, and in Universal Dependencies a dependent.
    """
    heads = sentence.heads
    if is_universal(sentence):
        relations = {*relations, "case", "fixed"}
    return [(heads[i], i) for i, dep in enumerate(sentence.deps) if dep in relations and heads[i] != ROOT]


@cache
def _as_fraction(rate: float) -> tuple[int, int]:
    """Return the rate as it was typed, so that 0.7 of 10 tokens is exactly 7."""
    return Fraction(str(rate)).as_integer_ratio()


@dataclass(frozen=True)
class TreePruning:
    """The settings of max Σ δ_i (p_i − threshold − λ · depth_i), with the root word at depth 0, over rooted subtrees.

    `depth_weight` is λ and `required` is T′. The rates bound the length under the budget `free` only.
    """

    threshold: float = 0.5
    depth_weight: float = 0.0
    required: tuple[str, ...] = ()
    min_rate: float = 0.0
    max_rate: float = 1.0

    def window(self, n: int) -> tuple[int, int]:
        """Return the limits of γn ≤ Σ δ_i ≤ βn, rounded inwards but never to an empty range."""
        (a, b), (c, d) = _as_fraction(self.min_rate), _as_fraction(self.max_rate)
        least = max(1, -(-a * n // b))
        return least, max(least, c * n // d)

    def problems(self, probabilities: Scores, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        """Yield the problem, and then relaxed ones: without the window's upper end, then T′, and last the tree."""
        scores = probabilities - self.threshold
        if self.depth_weight:
            scores -= self.depth_weight * (np.array(sentence.depths) - 1.0)
        least, most = self.window(len(sentence))
        tree = keeps_its_head(sentence)
        constraints = Constraints(tree + keeps_required_dependents(sentence, set(self.required)))
        problem = Problem(scores, constraints=constraints, min_length=least, max_length=most)
        yield problem.within(sentence, budget)
        if budget.free:
            yield replace(problem, max_length=len(sentence)).within(sentence, budget)
        yield replace(problem, constraints=Constraints(tree)).within(sentence, budget)
        yield Problem(scores).within(sentence, budget)
