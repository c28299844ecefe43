"""The mixed-integer linear program that `Problem.milp` gives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from compsuite.solvers.concepts import Concept, is_covered

Indices = NDArray[np.intp]
Values = NDArray[np.float64]
Kind = Literal["keep", "concept", "pair", "bigram", "trigram", "arc", "flow"]
_LARGEST_SCORE = 2**24


class Block(NamedTuple):
    """Consecutive variables of one kind. Each column of `positions` says which positions one of them is about."""

    kind: Kind
    positions: Indices


class MatrixRow(NamedTuple):
    """One constraint: lower ≤ Σ coefficient · variable ≤ upper. The variables are given by their places."""

    variables: list[int]
    coefficients: list[int]
    lower: float
    upper: float


@dataclass(frozen=True, eq=False)
class MILP:
    """Maximise objective · x, with row_lower ≤ matrix x ≤ row_upper and lower ≤ x ≤ upper.

    A variable is a whole number where `integrality` is true. The first n say which tokens are kept.
    """

    objective: Values
    matrix: sparse.csr_array
    row_lower: Values
    row_upper: Values
    lower: Values
    upper: Values
    integrality: NDArray[np.bool_]
    _blocks: Sequence[Block] = field(repr=False)
    _arcs: Values | None = field(repr=False)
    _concepts: Sequence[Concept] = field(repr=False)

    @property
    def _tokens(self) -> int:
        return self._blocks[0].positions.shape[1]

    @cached_property
    def names(self) -> list[str]:
        """The variables' names, such as keep_0, pair_0_3, bigram_start_0, trigram_0_3_end, arc_root_3 and flow_3_0.

        Tokens and concepts count from 0. A concept_N past the problem's last concept stands for one group of tokens.
        """
        names = []
        for kind, positions in self._blocks:
            places = ["root" if kind in ("arc", "flow") else "start", *map(str, range(self._tokens)), "end"]
            if kind == "concept":
                places = list(map(str, positions[0]))
            names += ["_".join([kind, *(places[p] for p in own)]) for own in positions.T.tolist()]
        return names

    @cached_property
    def scale(self) -> float:
        """A power of 2 that brings a typical score near 1, since solvers' tolerances are absolute.

        It is smaller if the largest score would become huge. No scaled score is over 2⁴⁰, past which CBC fails.
        """
        sizes = np.abs(self.objective[self.objective != 0])
        if not len(sizes):
            return 1.0
        wanted, room = (-math.frexp(size)[1] for size in (np.median(sizes), sizes.max() / _LARGEST_SCORE))
        return 2.0 ** min(wanted + 2, max(0, room), room + 16, 1000)

    def rows(self) -> list[MatrixRow]:
        """The matrix and its bounds, for a solver that takes one row at a time."""
        starts, variables = self.matrix.indptr.tolist(), self.matrix.indices.tolist()
        coefficients = self.matrix.data.astype(int).tolist()
        bounds = zip(self.row_lower.tolist(), self.row_upper.tolist())
        return [
            MatrixRow(variables[start:end], coefficients[start:end], lower, upper)
            for start, end, (lower, upper) in zip(starts, starts[1:], bounds)
        ]

    def mask(self, vector: ArrayLike) -> list[bool]:
        """The tokens that a solution keeps."""
        return (np.asarray(vector, float)[: self._tokens] > 0.5).tolist()

    def vector(self, keep: Sequence[bool]) -> Values:
        """The best solution that keeps these tokens, for a solver's warm start."""
        kept = np.array([True, *keep, True])
        path, following = np.flatnonzero(kept), np.full(len(kept), -1)
        following[path[:-1]] = path[1:]
        heads, descendants = self._tree(keep)
        values = []
        for kind, positions in self._blocks:
            if kind in ("keep", "pair"):
                values.append(kept[positions].all(0))
            elif kind == "concept":
                values.append(np.array([is_covered(groups, keep) for _, groups in self._concepts]))
            elif kind in ("bigram", "trigram"):
                values.append((following[positions[:-1]] == positions[1:]).all(0))
            else:
                h, m = positions
                values.append((heads[m] == h) * (descendants[m] if kind == "flow" else 1))
        return np.concatenate(values, dtype=float)

    def _tree(self, keep: Sequence[bool]) -> tuple[Indices, Indices]:
        """Each position's head in the best tree, and the size of its subtree."""
        sizes = np.zeros(self._tokens + 1, np.intp)
        if self._arcs is None:
            return sizes - 1, sizes
        from compsuite.solvers.arborescence import best_tree  # it loads numba

        heads = best_tree(self._arcs, np.array(keep, np.bool_))[1]
        for position in np.flatnonzero(keep) + 1:
            while position:
                sizes[position] += 1
                position = heads[position]
        return heads, sizes
