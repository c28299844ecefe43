"""A sentence's features, by the part of an output that they belong to."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.concepts import Groups, is_covered
from compsuite.solvers.constraints import Constraint
from compsuite.solvers.linear.columns import text_hash
from compsuite.solvers.linear.features import BITS, Indices
from compsuite.solvers.problem import Problem, Scores

Names = str | Iterable[str] | Mapping[str, float]
Vector = tuple[Indices, Scores]
"""A sparse vector: indices into the weights, which may repeat, and their values."""


class Parts(ABC):
    """A sentence's features, which give a `Problem` for any weights."""

    @abstractmethod
    def problem(self, weights: Scores) -> Problem: ...

    @abstractmethod
    def vector(self, keep: Sequence[bool], problem: Problem) -> Vector:
        """Return F(output), whose product with the weights is its objective. `problem` is the one for those weights."""


def counted(indices: Indices) -> Vector:
    """Return the vector that has 1 for each occurrence of a feature."""
    return indices, np.ones(len(indices))


@dataclass(frozen=True, eq=False)
class Features(Parts):
    """A `Problem` with features in the place of its scores. A part's score is the sum of its features' weights.

    A part's features are a list of names, such as `["tag=NN", "first"]`, or a dict from names to values.
    `tokens` has those of each token, and `concepts` has pairs of features and groups. The keys of `bigrams` and `arcs`
    are pairs of positions, as in a `Problem`, and a pair that is left out scores 0.
    """

    tokens: Sequence[Names]
    bigrams: Mapping[tuple[int, int], Names] = field(default_factory=dict)
    arcs: Mapping[tuple[int, int], Names] = field(default_factory=dict)
    concepts: Sequence[tuple[Names, Groups]] = ()
    constraints: Sequence[Constraint] = ()

    @cached_property
    def _entries(self) -> tuple[Indices, Indices, Scores]:
        """Each feature's part, index and value. The parts are numbered in the order of the fields."""
        kinds = self.tokens, self.bigrams.values(), self.arcs.values(), [own for own, _ in self.concepts]
        parts = ((kind, names) for kind, own in enumerate(kinds) for names in own)
        entries = [
            (part, text_hash(f"{kind} {name}") % 2**BITS, names[name] if isinstance(names, Mapping) else 1)
            for part, (kind, names) in enumerate(parts)
            for name in ([names] if isinstance(names, str) else names)
        ]
        numbers, indices, values = np.array(entries, float).reshape(-1, 3).T
        return numbers.astype(np.int64), indices.astype(np.int64), values

    def problem(self, weights: Scores) -> Problem:
        (parts, indices, values), n = self._entries, len(self.tokens)
        ends = np.cumsum([n, len(self.bigrams), len(self.arcs), len(self.concepts)])
        scores = np.bincount(parts, weights[indices] * values, ends[-1]).astype(float)
        tokens, bigrams, arcs, concepts = np.split(scores, ends[:-1])
        return Problem(
            tokens,
            bigrams=_matrix("bigrams", list(self.bigrams), bigrams, n + 2),
            arcs=_matrix("arcs", list(self.arcs), arcs, n + 1),
            concepts=[(score, groups) for score, (_, groups) in zip(concepts, self.concepts)],
            constraints=self.constraints,
        )

    def vector(self, keep: Sequence[bool], problem: Problem) -> Vector:
        # The tree is the best one over the output, since a reference has none.
        steps, tree = set(pairwise(np.flatnonzero([True, *keep, True]).tolist())), set()
        if problem.arcs is not None:
            heads = best_tree(problem.arcs, np.array(keep, np.bool_))[1]
            tree = {(heads[m], m) for m in np.flatnonzero(keep) + 1}
        used = [*keep, *(pair in steps for pair in self.bigrams), *(pair in tree for pair in self.arcs)]
        used += [is_covered(groups, keep) for _, groups in problem.concepts]
        parts, indices, values = self._entries
        chosen = np.array(used, bool)[parts]
        return indices[chosen], values[chosen]


def _matrix(name: str, pairs: Sequence[tuple[int, int]], scores: Scores, size: int) -> Scores | None:
    if not pairs:
        return None
    places, matrix = np.array(pairs).T, np.zeros((size, size))
    if len(places) != 2 or places.min() < 0 or places.max() >= size:
        raise CompsuiteError(f"the keys of {name} must be pairs of positions from 0 to {size - 1}")
    matrix[tuple(places)] = scores
    return matrix
