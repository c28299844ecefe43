"""Unit propagation: what the constraints force once some tokens are fixed in or out.

It guides `native`'s search, and tells `milp` which variables no valid mask can use.
"""

import math
from collections.abc import Sequence
from itertools import chain
from operator import neg, pos
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.constraints import Constraint, split
from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper, variable

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
State = NDArray[np.float64]
"""Each token's value, and then each row's slack: how far its least possible sum is under its bound."""
OUT, IN, FREE = 0, 1, 2


class Rows(NamedTuple):
    """Inequalities Σ coefficient · δ_token ≤ upper. Row r has the terms from starts[r] up to starts[r + 1]."""

    starts: Integers
    tokens: Integers
    coefficients: NDArray[np.float64]
    upper: NDArray[np.float64]


class ConstraintGraph(NamedTuple):
    """The rows, and the terms that use up slack when token t takes value v.

    With u = 2t + v, those are uses[starts[u] : starts[u + 1]], each a row and its term.
    """

    rows: Rows
    starts: Integers
    uses: Integers
    largest: NDArray[np.float64]  # of each row's coefficients, in size
    queue: Integers  # scratch space, with a place for each token


def rows_of(constraints: Sequence[Constraint]) -> Rows:
    """Make a row for each bound of each constraint."""
    implications, others = split(constraints)
    starts, tokens = [*range(0, 2 * len(implications) + 1, 2)], [*chain.from_iterable(implications)]
    coefficients, upper = [1.0, -1.0] * len(implications), [0.0] * len(implications)
    for constraint in others:
        for sign, bound in ((pos, constraint.upper), (neg, -constraint.lower)):
            if bound != math.inf:
                tokens += constraint.terms
                coefficients += map(sign, constraint.terms.values())
                starts.append(len(tokens))
                upper.append(math.floor(bound) if bound > -math.inf else bound)
    places, numbers = np.array(starts + tokens, np.int64), np.array(coefficients + upper, np.float64)
    return Rows(places[: len(starts)], places[len(starts) :], numbers[: len(tokens)], numbers[len(tokens) :])


def connect(rows: Rows, n: int) -> tuple[ConstraintGraph, State | None]:
    """Return the graph, and the state in which each token is free unless it can take only one value.

    The state is None if propagation shows that the rows cannot all hold.
    """
    count, terms = len(rows.upper), len(rows.tokens)
    graph = ConstraintGraph(
        rows,
        np.zeros(2 * n + 2, np.int64),
        np.empty((terms, 2), np.int64),
        np.zeros(count),
        np.empty(n, np.int64),
    )
    state = np.empty(n + count)
    return graph, state if _connect(graph, state) else None


@compiled()
def _connect(graph: ConstraintGraph, state: State) -> bool:
    rows, starts, n = graph.rows, graph.starts, len(graph.queue)
    for token in range(n):
        state[token] = FREE
    for term in range(len(rows.tokens)):
        starts[2 * rows.tokens[term] + (rows.coefficients[term] > 0) + 2] += 1
    for use in range(2, len(starts)):
        starts[use] += starts[use - 1]
    for row in range(len(rows.upper)):
        state[n + row] = rows.upper[row]
        for term in range(rows.starts[row], rows.starts[row + 1]):
            coefficient = rows.coefficients[term]
            use = 2 * rows.tokens[term] + (coefficient > 0) + 1
            graph.uses[starts[use], 0], graph.uses[starts[use], 1] = row, term
            starts[use] += 1
            state[n + row] -= min(coefficient, 0.0)
            graph.largest[row] = max(graph.largest[row], abs(coefficient))
        if state[n + row] < 0:
            return False

    trial = np.empty(len(state))
    for token in range(n if len(rows.upper) else 0):
        for value in range(2):
            if state[token] == FREE:
                copy_state(state, trial)
                if not fix(graph, trial, token, value) and not fix(graph, state, token, 1 - value):
                    return False
    return True


@helper(**NO_ALLOCATION)
def copy_state(source: State, target: State) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@compiled(**NO_ALLOCATION)
def fix(graph: ConstraintGraph, state: State, token: int, value: int) -> bool:
    """Fix a token, and all that this forces. False if a constraint can no longer hold."""
    if state[token] != FREE:
        return state[token] == value
    rows, queue, n = graph.rows, graph.queue, len(graph.queue)
    state[token], queue[0], waiting = value, 2 * token + value, variable(1)
    while waiting:
        waiting -= 1
        fixed = queue[waiting]
        for use in range(graph.starts[fixed], graph.starts[fixed + 1]):
            row = graph.uses[use, 0]
            slack = state[n + row] = state[n + row] - abs(rows.coefficients[graph.uses[use, 1]])
            if slack < 0:
                return False
            if slack < graph.largest[row]:
                for term in range(rows.starts[row], rows.starts[row + 1]):
                    coefficient, other = rows.coefficients[term], rows.tokens[term]
                    if state[other] == FREE and abs(coefficient) > slack:
                        state[other], queue[waiting] = coefficient < 0, 2 * other + (coefficient < 0)
                        waiting += 1
    return True


@compiled(**NO_ALLOCATION)
def branching_token(graph: ConstraintGraph, state: State, keep: Flags) -> int:
    """Choose a free token whose change would help a violated row. Of several, it is the one in most rows.

    The result is -1 if no row is violated. The mask must agree with the state.
    """
    rows, chosen, most_uses = graph.rows, -1, 0
    for row in range(len(rows.upper)):
        if excess(rows, row, keep) > 0:
            for term in range(rows.starts[row], rows.starts[row + 1]):
                token = rows.tokens[term]
                uses = graph.starts[2 * token + 2] - graph.starts[2 * token]
                if state[token] == FREE and (rows.coefficients[term] > 0) == keep[token] and uses > most_uses:
                    chosen, most_uses = token, uses
    return chosen


@helper(**NO_ALLOCATION)
def excess(rows: Rows, row: int, keep: Flags) -> float:
    """How far a mask's sum is over a row's bound."""
    total = -rows.upper[row]
    for term in range(rows.starts[row], rows.starts[row + 1]):
        total += rows.coefficients[term] * keep[rows.tokens[term]]
    return total
