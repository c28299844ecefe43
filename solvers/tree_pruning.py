"""Pruning a dependency tree by a tagger's keep-probabilities (after Wang et al. 2017), as a `Problem`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from compsuite.budget import Budget
from compsuite.sentence import ROOT, Example, Sentence
from compsuite.solvers.problem import Constraint, Problem, Scores

REQUIRED_SHARE = 0.9


def required_relations(train: Iterable[Example]) -> tuple[str, ...]:
    """T′: the relations whose dependent is kept with over 90% of its kept heads."""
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


def keeps_its_head(sentence: Sentence) -> list[Constraint]:
    """δ_i ≤ δ_p(i)."""
    return [Constraint.requires(token, head) for token, head in enumerate(sentence.heads) if head != ROOT]


def keeps_required_dependents(sentence: Sentence, relations: Collection[str]) -> list[Constraint]:
    """δ_i ≥ δ_p(i), where the relation of i is in T′."""
    arcs = enumerate(zip(sentence.heads, sentence.deps))
    return [
        Constraint.requires(head, token) for token, (head, dep) in arcs if head != ROOT and dep in relations
    ]


@dataclass(frozen=True)
class TreePruning:
    """max Σ δ_i (p_i − threshold − λ · depth_i), with the root word at depth 0, over rooted subtrees.

    `depth_weight` is λ and `required` is T′. The rates bound the length under the budget `free` only.
    """

    threshold: float = 0.5
    depth_weight: float = 0.0
    required: tuple[str, ...] = ()
    min_rate: float = 0.0
    max_rate: float = 1.0

    def window(self, n: int) -> tuple[int, int]:
        """γn ≤ Σ δ_i ≤ βn, rounded inwards but never empty."""
        least = max(1, math.ceil(Fraction(str(self.min_rate)) * n))
        return least, max(least, math.floor(Fraction(str(self.max_rate)) * n))

    def problems(self, probabilities: Scores, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        """The problem, and then with less to meet: the window's upper end, T′, and last the tree."""
        scores = probabilities - self.threshold - self.depth_weight * (np.array(sentence.depths) - 1)
        least, most = self.window(len(sentence))
        tree = keeps_its_head(sentence)
        constraints = tree + keeps_required_dependents(sentence, self.required)
        problem = Problem(scores, constraints=constraints, min_length=least, max_length=most)
        yield problem.within(sentence, budget)
        if budget.free:
            yield replace(problem, max_length=len(sentence)).within(sentence, budget)
        yield replace(problem, constraints=tree).within(sentence, budget)
        yield Problem(scores).within(sentence, budget)
