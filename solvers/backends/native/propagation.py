"""Unit propagation: what the constraints force once some tokens are fixed in or out."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.backends.native.arrays import Integers, Rows
from compsuite.solvers.jit import NO_ALLOCATION, compiled

State = NDArray[np.int8]
OUT, IN, FREE = 0, 1, 2


class ConstraintGraph(NamedTuple):
    """The rows, and for each token t the rows that hold it: uses[starts[t] : starts[t + 1]]."""

    rows: Rows
    starts: Integers
    uses: Integers
    queue: Integers  # scratch space


def connect(rows: Rows, n: int) -> ConstraintGraph:
    if not len(rows.lower):
        return ConstraintGraph(rows, _no_uses(n), rows.tokens, rows.tokens)
    network = ConstraintGraph(
        rows, np.zeros(n + 2, np.int64), np.empty_like(rows.tokens), np.empty(n, np.int64)
    )
    _find_uses(network)
    return network


@lru_cache(maxsize=256)
def _no_uses(n: int) -> Integers:
    return np.zeros(n + 2, np.int64)


@compiled(**NO_ALLOCATION)
def _find_uses(network: ConstraintGraph) -> None:
    rows, starts = network.rows, network.starts
    for term in range(len(rows.tokens)):
        starts[rows.tokens[term] + 2] += 1
    for token in range(2, len(starts)):
        starts[token] += starts[token - 1]
    for row in range(len(rows.lower)):
        for term in range(rows.starts[row], rows.starts[row + 1]):
            network.uses[starts[rows.tokens[term] + 1]] = row
            starts[rows.tokens[term] + 1] += 1


@compiled(**NO_ALLOCATION)
def fix(network: ConstraintGraph, state: State, token: int, value: int) -> bool:
    """Fix a token, and all that this forces. False if a constraint can no longer hold."""
    if state[token] != FREE:
        return state[token] == value
    rows, queue, state[token] = network.rows, network.queue, value
    if network.starts[token] == network.starts[token + 1]:
        return True
    queue[0], waiting = token, 1
    while waiting:
        waiting -= 1
        token = queue[waiting]
        for use in range(network.starts[token], network.starts[token + 1]):
            row = network.uses[use]
            least = most = 0.0
            for term in range(rows.starts[row], rows.starts[row + 1]):
                coefficient, known = rows.coefficients[term], state[rows.tokens[term]]
                least += min(coefficient, 0.0) if known == FREE else coefficient * known
                most += max(coefficient, 0.0) if known == FREE else coefficient * known
            room_above, room_below = rows.upper[row] - least, most - rows.lower[row]
            if room_above < 0 or room_below < 0:
                return False
            if most - least <= min(room_above, room_below):
                continue
            for term in range(rows.starts[row], rows.starts[row + 1]):
                coefficient, other = rows.coefficients[term], rows.tokens[term]
                if state[other] == FREE and abs(coefficient) > min(room_above, room_below):
                    state[other] = (coefficient < 0) == (abs(coefficient) > room_above)
                    queue[waiting] = other
                    waiting += 1
    return True


def fixed(network: ConstraintGraph, state: State, token: int, value: int) -> State | None:
    """A copy of the state after `fix`, or None if that fails."""
    state = state.copy()
    return state if fix(network, state, token, value) else None


def first_state(network: ConstraintGraph, n: int) -> State | None:
    """Each token is free, unless it can take only one value. None if one can take neither."""
    state = np.empty(n, np.int8)
    state.fill(FREE)
    return (
        state if not len(network.uses) or _probe(network, state, state.copy(), np.zeros(n, np.int8)) else None
    )


@compiled(**NO_ALLOCATION)
def _probe(network: ConstraintGraph, state: State, trial: State, passed: State) -> bool:
    """A value that a successful trial has forced needs no trial of its own. `passed` has a bit for each value."""
    for token in range(len(state)):
        for value in range(2):
            if state[token] == FREE and not passed[token] >> value & 1:
                for other in range(len(state)):
                    trial[other] = state[other]
                fits = fix(network, trial, token, value)
                if not fits and not fix(network, state, token, 1 - value):
                    return False
                for other in range(len(state)):
                    passed[other] = passed[other] | 1 << trial[other] if fits else 0
    return True


@compiled(**NO_ALLOCATION)
def culprit(network: ConstraintGraph, state: State, keep: NDArray[np.bool_]) -> int:
    """A free token to branch on, whose change would help a violated row: the one in most rows.

    The result is -1 if no row is violated, and -2 if a violated row is past help.
    """
    rows, chosen, most_uses = network.rows, -1, 0
    for row in range(len(rows.lower)):
        total = 0.0
        for term in range(rows.starts[row], rows.starts[row + 1]):
            total += rows.coefficients[term] * keep[rows.tokens[term]]
        if rows.lower[row] <= total <= rows.upper[row]:
            continue
        can_mend = False
        for term in range(rows.starts[row], rows.starts[row + 1]):
            token = rows.tokens[term]
            raises_total = (rows.coefficients[term] > 0) != keep[token]
            if state[token] == FREE and raises_total == (total < rows.lower[row]):
                can_mend = True
                if network.starts[token + 1] - network.starts[token] > most_uses:
                    chosen, most_uses = token, network.starts[token + 1] - network.starts[token]
        if not can_mend:
            return -2
    return chosen
