"""The dynamic program over (previous token, token, length), with some tokens fixed in or out.

It gives the search its bound. Going from token i straight to token j drops all between them, so unit
propagation can rule the step out: a kept "the" cannot step over its noun. Most constraints of a
dependency tree are local in this way, which keeps the bound close to the true optimum.

Positions are those of `Problem.bigrams`: 0 is the start, and n + 1 is the end.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.backends.native.arrays import Arrays
from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper, variable
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.propagation import (
    IN,
    OUT,
    ConstraintGraph,
    Flags,
    Integers,
    State,
    connect,
    copy_state,
    fix,
    rows_of,
)

_NO_TRIGRAMS = np.zeros((0, 0, 0))
_MAX_SUMS = 50_000_000
# Work is counted in sums of the chart, so that it is the same on any machine.
_WORK_OF_A_STEP = 12


class Chart(NamedTuple):
    """Best scores of the rest of the output.

    Cell (i, j) is for outputs that go on from position j, which follows i; without trigrams only i = 0
    is used. It covers lengths r from least[i, j] to most[i, j], counted from j on. At offsets[i, j] + r,
    `values` has the best score and `steps` the position after j.
    """

    least: Integers
    most: Integers
    offsets: Integers
    values: Scores
    steps: NDArray[np.int16]


class Paths(NamedTuple):
    """The inputs of the dynamic program that are the same at every node of a search."""

    bigrams: Scores
    trigrams: Scores
    lengths: Integers
    min_length: int
    max_length: int
    graph: ConstraintGraph
    chart: Chart


def paths_of(problem: Problem, arrays: Arrays) -> tuple[Paths, State | None]:
    """Return the `Paths` and the first state. A length window too wide for a chart becomes a constraint."""
    n, second_order = len(arrays.scores), problem.trigrams is not None
    cells = (n + 2) * (n + 1) // 2 + 1 if second_order else n + 2
    size = cells * (min(arrays.max_length, sum(problem.lengths) - arrays.min_length) + 1)
    rows, window = arrays.rows, (arrays.lengths, arrays.min_length, arrays.max_length)
    ngrams = problem.trigrams if second_order else problem.bigrams
    # N-grams are worth a wider chart, since a general solver is slow with them.
    if size * n > _MAX_SUMS and (ngrams is None or size > 4 * ngrams.size):
        rows = rows_of([*problem.constraints, problem.length_constraint()])
        size, window = cells, (0 * arrays.lengths, 0, 0)
    graph, state = connect(rows, n)
    spans = np.empty((3, n + 2 if second_order else 1, n + 2), np.int64)
    chart = Chart(spans[0], spans[1], spans[2], np.empty(size), np.empty(size, np.int16))
    bigrams = np.zeros((n + 2, n + 2)) if problem.bigrams is None else problem.bigrams
    trigrams = _NO_TRIGRAMS if problem.trigrams is None else problem.trigrams
    return Paths(bigrams, trigrams, *window, graph, chart), state


@helper(**NO_ALLOCATION)
def _fill(
    chart: Chart,
    cell: tuple[int, int],
    nexts: Integers,
    gains: Scores,
    count: int,
    length: int,
    window: tuple[int, int],
    used: int,
) -> int:
    """Fill a cell from its `count` possible next positions. Returns how many values it takes, from `used` on."""
    row = cell[1] if len(chart.least) > 1 else 0
    least, most = window[1] + 1, -1
    for choice in range(count):
        least = min(least, chart.least[row, nexts[choice]] + length)
        most = max(most, chart.most[row, nexts[choice]] + length)
    least, most = max(least, window[0]), min(most, window[1])
    if least > most:
        return 0
    offset = used - least
    chart.least[cell], chart.most[cell], chart.offsets[cell] = least, most, offset
    for r in range(least, most + 1):
        chart.values[offset + r] = -np.inf
    for choice in range(count):
        step = nexts[choice]
        source = chart.offsets[row, step] - length
        first, last = chart.least[row, step] + length, chart.most[row, step] + length
        for r in range(max(least, first), min(most, last) + 1):
            # Unsigned indices spare numba's check for negative ones.
            target, value = np.uint64(offset + r), chart.values[np.uint64(source + r)] + gains[choice]
            if value > chart.values[target]:
                chart.values[target], chart.steps[target] = value, step
    return most - least + 1


@compiled()
def best_path(scores: Scores, paths: Paths, fixed: State) -> tuple[float, Flags, int]:
    """Return an upper bound on the masks that agree with `fixed`, a mask that scores it, and the work that this took.

    The bound is −∞ if there is no such mask.
    """
    bigrams, trigrams, lengths, min_length, max_length, graph, chart = paths
    n, end, second_order = len(scores), len(scores) + 1, len(chart.least) > 1
    nexts, gains, state = np.empty(end, np.int64), np.empty(end), np.empty(len(fixed))
    for i in range(len(chart.most)):
        for j in range(end + 1):
            chart.most[i, j] = -1
        chart.least[i, end] = chart.offsets[i, end] = 0
    chart.values[0], used, zero, work = 0.0, variable(1), variable(0), 0
    for i in range(n, -1, -1):
        if i and fixed[i - 1] == OUT:
            continue
        copy_state(fixed, state)
        work += len(state)
        if i and not fix(graph, state, i - 1, variable(IN)):
            continue
        # What the tokens before i must and can add to the length.
        must = can = 0
        for token in range(i - 1):
            must += lengths[token] * (state[token] == IN)
            can += lengths[token] * (state[token] != OUT)
        length, score = (lengths[i - 1], scores[i - 1]) if i else (0, 0.0)

        # Try each j as the position after i, and then drop it to try the next.
        links = zero
        for j in range(i + 1, end + 1):
            if j == end:
                chart.most[i if second_order else 0, end] = 0
            if j == end or state[j - 1] != OUT:
                if second_order and j < end:
                    count = zero
                    for k in range(j + 1, end + 1):
                        if chart.most[j, k] >= 0 and (k == end or state[k - 1] != OUT):
                            nexts[count], gains[count] = k, scores[j - 1] + bigrams[j, k] + trigrams[i, j, k]
                            count += 1
                        if k < end and state[k - 1] == IN:
                            break
                    window = (min_length - can - length, max_length - must - length)
                    cells = _fill(chart, (i, j), nexts, gains, count, lengths[j - 1], window, used)
                    used, work = used + cells, work + count * (cells + _WORK_OF_A_STEP)
                elif not second_order and chart.most[0, j] >= 0:
                    nexts[links], gains[links] = j, score + bigrams[i, j]
                    links += 1
            work += _WORK_OF_A_STEP
            if j < end and state[j - 1] != IN and graph.starts[2 * j - 2] == graph.starts[2 * j - 1]:
                state[j - 1] = OUT  # as `fix` would, without the cost of a call
            elif j < end and state[j - 1] != OUT and not fix(graph, state, j - 1, variable(OUT)):
                break
        if second_order and i == 0:
            for j in range(1, end):
                if chart.most[0, j] >= 0:
                    nexts[links], gains[links] = j, bigrams[0, j]
                    links += 1
        if i == 0 or not second_order:
            window = (min_length - can, max_length - must)
            cells = _fill(chart, (zero, i), nexts, gains, links, length, window, used)
            used, work = used + cells, work + links * cells
    keep = np.empty(n, np.bool_)
    return _trace(chart, lengths, keep), keep, work


@helper(**NO_ALLOCATION)
def _trace(chart: Chart, lengths: Integers, keep: Flags) -> float:
    for token in range(len(keep)):
        keep[token] = False
    best, remaining = -np.inf, 0
    if chart.most[0, 0] >= 0:
        for r in range(chart.least[0, 0], chart.most[0, 0] + 1):
            if chart.values[chart.offsets[0, 0] + r] > best:
                best, remaining = chart.values[chart.offsets[0, 0] + r], r
    i = j = 0
    while best > -np.inf and j <= len(lengths):
        step = chart.steps[chart.offsets[i, j] + remaining]
        if j:
            keep[j - 1] = True
            remaining -= lengths[j - 1]
        i, j = j if len(chart.least) > 1 else 0, step
    return best
