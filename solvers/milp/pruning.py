"""The bigrams, trigrams and arcs that a best solution could use. The program has no variables for the others."""

import numpy as np

from compsuite.solvers.jit import NO_ALLOCATION, compiled, variable
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.propagation import IN, OUT, ConstraintGraph, Flags, Integers, State, copy_state, fix


def possible_ngrams(problem: Problem, graph: ConstraintGraph, state: State) -> tuple[Flags, Flags]:
    """Mark the possible bigrams and trigrams. One is impossible if it is forbidden, or if it skips a token that must
    stay or that its own tokens need. Without trigram scores, the second array is empty."""
    size = len(problem) + 2
    bigrams = np.ones((size, size), bool) if problem.bigrams is None else problem.bigrams > -np.inf
    trigrams = np.zeros((0, 0, 0), bool) if problem.trigrams is None else problem.trigrams > -np.inf
    _rule_out(graph, state, state.copy(), bigrams, trigrams)
    return bigrams, trigrams


@compiled(**NO_ALLOCATION)
def _rule_out(graph: ConstraintGraph, first: State, state: State, bigrams: Flags, trigrams: Flags) -> None:
    end = len(bigrams) - 1
    # From the right, so that an n-gram with no way on to the end goes too.
    for j in range(end, -1, -1):
        copy_state(first, state)
        going = j < end and (j == 0 or fix(graph, state, j - 1, variable(IN)))
        for k in range(end + 1):
            bigrams[j, k] &= going and k > j and (k == end or state[k - 1] != OUT)
            going = going and (k <= j or k == end or fix(graph, state, k - 1, variable(OUT)))
    for i in range(len(trigrams) - 1, -1, -1):
        for j in range(end + 1):
            going, goes_on = bigrams[i, j] and j < end, j == end
            if going:
                copy_state(first, state)
                for position in range(max(i, 1), j + 1):
                    going = going and fix(graph, state, position - 1, variable(position in (i, j)))
            for k in range(end + 1):
                trigrams[i, j, k] &= going and bigrams[j, k] and (k == end or state[k - 1] != OUT)
                goes_on |= trigrams[i, j, k]
                going = going and (k <= j or k == end or fix(graph, state, k - 1, variable(OUT)))
            bigrams[i, j] &= goes_on
    for i in range(1, len(trigrams)):
        for j in range(i + 1, end):
            reached = False
            for h in range(i):
                reached |= trigrams[h, i, j]
            for k in range(0 if reached else end + 1):
                trigrams[i, j, k] = False


def useful_arcs(arcs: Scores, values: Integers) -> Scores:
    """Return the scores, with −∞ for an arc at a dropped token, or one no better than hanging from the root."""
    may_stay = np.r_[True, values != OUT]
    useful = (arcs > arcs[0]) | (np.arange(len(arcs)) == 0)[:, None]
    useful &= may_stay & may_stay[:, None] & ~np.eye(len(arcs), dtype=bool)
    useful[:, 0] = False
    return np.where(useful, arcs, -np.inf)
