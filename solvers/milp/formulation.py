"""A `Problem` as a 0/1 linear program, in the variables of Clarke and Lapata (2008) that `pruning` leaves."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.concepts import Concept, linearise
from compsuite.solvers.milp.program import MILP, Block, Indices, Kind
from compsuite.solvers.milp.pruning import possible_ngrams, useful_arcs
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.propagation import IN, OUT, Flags, Rows, connect, rows_of

MAX_VARIABLES = 1_000_000


class _Builder:
    """Collects a program a block of variables or rows at a time."""

    def __init__(self, limit: int) -> None:
        self._limit, self._variables, self._rows = limit, 0, 0
        self._blocks: list[Block] = []
        self._columns: list[tuple[Scores, Scores]] = []
        self._bounds: list[Scores] = []
        self._entries: list[tuple[Indices, Indices, ArrayLike]] = []

    def require_room(self, count: int) -> None:
        if self._variables + count > self._limit:
            raise CompsuiteError(
                f"this sentence takes over {self._limit:,} variables, which is the limit for a general back end; "
                "use backend=native"
            )

    def variables(self, kind: Kind, scores: Scores, *positions: Indices, upper: ArrayLike = 1) -> Indices:
        self.require_room(len(scores))
        self._blocks.append(Block(kind, np.array(positions)))
        self._columns.append((scores, np.full(len(scores), upper, float)))
        self._variables += len(scores)
        return np.arange(self._variables - len(scores), self._variables)

    def rows(self, count: int, lower: ArrayLike, upper: ArrayLike) -> Indices:
        self._bounds.append(bounds := np.empty((2, count)))
        bounds[0], bounds[1] = lower, upper
        self._rows += count
        return np.arange(self._rows - count, self._rows)

    def put(self, rows: Indices, variables: Indices, coefficients: ArrayLike = 1) -> None:
        self._entries.append((rows, variables, np.full(len(rows), coefficients, float)))

    def balance(self, delta: Indices, variables: Indices, positions: Indices) -> None:
        """Add the rows δ_p = the sum of the variables that use position p, for each token's position."""
        rows, on_token = self.rows(len(delta), 0, 0), (positions >= 1) & (positions <= len(delta))
        self.put(rows, delta, -1)
        self.put(rows[positions[on_token] - 1], variables[on_token])

    def program(self, kept: Flags, arcs: Scores | None, concepts: Sequence[Concept] = ()) -> MILP:
        objective, upper = map(np.concatenate, zip(*self._columns))
        rows, variables, coefficients = map(np.concatenate, zip(*self._entries))
        places = rows.astype(np.int32), variables.astype(np.int32)
        matrix = sparse.csr_array((coefficients, places), shape=(self._rows, self._variables))
        whole = np.concatenate([np.full(own.shape[1], kind != "flow") for kind, own in self._blocks])
        lower: Scores = np.concatenate([kept, np.zeros(len(upper) - len(kept))], dtype=float)
        row_lower, row_upper = np.hstack(self._bounds)
        return MILP(
            objective, matrix, row_lower, row_upper, lower, upper, whole, self._blocks, arcs, concepts
        )


def formulate(problem: Problem, limit: int = MAX_VARIABLES) -> MILP:
    """Build the program, with at most `limit` variables. Each row is an equation, or has only an upper bound."""
    n, builder = len(problem), _Builder(limit)
    graph, state = connect(rows_of([*problem.constraints, problem.length_constraint()]), n)
    # If no mask is valid, every token is held at 0, which the least length forbids.
    values = np.full(n, OUT) if state is None else state[:n].astype(int)
    delta = builder.variables("keep", problem.tokens, np.arange(1, n + 1), upper=values != OUT)
    if is_equation := state is None or problem.min_length == problem.max_length:
        builder.put(builder.rows(1, problem.min_length, problem.min_length).repeat(n), delta, problem.lengths)
    if state is None:
        return builder.program(values == IN, None)
    _add_constraints(builder, graph.rows, values, state[n:-2] if is_equation else state[n:])
    concepts = _add_concepts(builder, problem) if problem.concepts else ()
    if problem.pairs:
        _add_pairs(builder, problem)
    if problem.trigrams is not None:
        pairs, triples = possible_ngrams(problem, graph, state)
        _add_trigrams(builder, delta, problem.bigrams, problem.trigrams, pairs, triples)
    elif problem.bigrams is not None:
        _add_bigrams(builder, delta, problem.bigrams, possible_ngrams(problem, graph, state)[0])
    arcs = None if problem.arcs is None else useful_arcs(problem.arcs, values)
    if arcs is not None:
        _add_arcs(builder, delta, arcs, problem.max_length // min(problem.lengths))
    return builder.program(values == IN, arcs, concepts)


def _add_constraints(builder: _Builder, rows: Rows, values: Indices, slack: Scores) -> None:
    """Add the first rows, one for each `slack`. A row that holds whichever free tokens are kept is left out."""
    row = np.repeat(np.arange(len(slack)), np.diff(rows.starts[: len(slack) + 1]))
    tokens, coefficients = rows.tokens[: len(row)], rows.coefficients[: len(row)]
    can_bind = np.bincount(row, abs(coefficients) * (values[tokens] > IN), len(slack)) > slack
    added = builder.rows(int(can_bind.sum()), -math.inf, rows.upper[: len(slack)][can_bind])
    used = can_bind[row]
    builder.put(added[can_bind.cumsum()[row[used]] - 1], tokens[used], coefficients[used])


def _add_concepts(builder: _Builder, problem: Problem) -> Sequence[Concept]:
    """Add the concepts' variables, which must come straight after the tokens', and return what each stands for."""
    variables, links = linearise(problem.concepts, len(problem))
    builder.variables("concept", np.array([score for score, _ in variables]), np.arange(len(variables)))
    starts, places, coefficients, upper = rows_of(links)
    builder.put(builder.rows(len(upper), -math.inf, upper).repeat(np.diff(starts)), places, coefficients)
    return variables


def _add_pairs(builder: _Builder, problem: Problem) -> None:
    """Add z = δ_i δ_j for each pair. The sign of z's score decides which of the inequalities can bind."""
    scores = np.array(list(problem.pairs.values()), dtype=float)
    ends = np.array(list(problem.pairs)).T
    both = builder.variables("pair", scores, *(ends + 1))
    gains = scores > 0
    for end in ends:
        rows = builder.rows(int(gains.sum()), -math.inf, 0)
        builder.put(rows, both[gains])
        builder.put(rows, end[gains], -1)
    rows = builder.rows(int((~gains).sum()), -math.inf, 1)
    builder.put(rows, both[~gains], -1)
    for end in ends:
        builder.put(rows, end[~gains])


def _add_trigrams(
    builder: _Builder, delta: Indices, bigrams: Scores | None, trigrams: Scores, pairs: Flags, triples: Flags
) -> None:
    """Add one path of trigrams from the start to the end: as many trigrams end in each bigram as begin with it."""
    size = len(pairs)
    builder.require_room(int(np.count_nonzero(triples)))
    bigrams = np.zeros((size, size)) if bigrams is None else bigrams
    first, (i, j, k) = np.flatnonzero(pairs[0]), np.unravel_index(np.flatnonzero(triples), triples.shape)
    alpha = builder.variables("bigram", bigrams[0, first], 0 * first, first)
    gamma = builder.variables("trigram", trigrams[i, j, k] + bigrams[j, k], i, j, k)
    builder.put(builder.rows(1, 1, 1).repeat(len(alpha)), alpha)
    builder.balance(delta, gamma, j)
    inner = k < size - 1
    entered, left = np.concatenate([first, (j * size + k)[inner]]), i * size + j
    links, places = np.unique(np.concatenate([entered, left]), return_inverse=True)
    rows = builder.rows(len(links), 0, 0)[places]
    builder.put(rows[: len(entered)], np.concatenate([alpha, gamma[inner]]))
    builder.put(rows[len(entered) :], gamma, -1)


def _add_bigrams(builder: _Builder, delta: Indices, bigrams: Scores, possible: Flags) -> None:
    """Add one path of links from the start to the end, through exactly the kept tokens."""
    i, j = np.nonzero(possible)
    links = builder.variables("bigram", bigrams[i, j], i, j)
    builder.put(builder.rows(1, 1, 1).repeat(np.count_nonzero(i == 0)), links[i == 0])
    builder.balance(delta, links, j)
    builder.balance(delta, links, i)


def _add_arcs(builder: _Builder, delta: Indices, scores: Scores, most: int) -> None:
    """Add Thadani and McKeown's tree: a head for each kept token, and a flow that leaves a unit at each.

    The flow rules out cycles, so it runs only into the parts of the graph that could hold one.
    """
    h, m = np.nonzero(possible := scores > -np.inf)
    arcs, inner = builder.variables("arc", scores[h, m], h, m), h > 0
    builder.balance(delta, arcs, m)
    # z_hm + z_mh ≤ δ_h, which is tighter than the two on their own.
    rows, (a, b) = np.zeros(scores.shape, np.intp), np.nonzero((possible | possible.T)[1:, 1:])
    rows[a + 1, b + 1] = builder.rows(len(a), -math.inf, 0)
    builder.put(rows[a + 1, b + 1], delta[a], -1)
    builder.put(rows[h, m][inner], arcs[inner])
    builder.put(rows[m, h][inner], arcs[inner])

    part = connected_components(possible, connection="strong")[1]
    sizes = np.bincount(part)[part]
    h, m, arcs = (each[sizes[m] > 2] for each in (h, m, arcs))
    within, tokens = part[h] == part[m], np.flatnonzero(sizes > 2)
    capacity = np.minimum(sizes[m], most) - within
    flows = builder.variables("flow", np.zeros(len(h)), h, m, upper=capacity)
    carried = builder.rows(len(h), -math.inf, 0)
    builder.put(carried, flows)
    builder.put(carried, arcs, -capacity)
    absorbed = np.zeros(len(scores), np.intp)
    absorbed[tokens] = builder.rows(len(tokens), 0, 0)
    builder.put(absorbed[tokens], delta[tokens - 1], -1)
    builder.put(absorbed[m], flows)
    builder.put(absorbed[h[within]], flows[within], -1)
