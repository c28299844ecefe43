"""The maximum spanning arborescence (Chu and Liu; Edmonds), in Tarjan's O(n²) form for a dense graph."""

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.jit import compiled

_NEW, _ON_THE_PATH, _ROOTED = 0, 1, 2


@compiled()
def best_tree(arcs: NDArray[np.float64], members: NDArray[np.bool_]) -> tuple[float, NDArray[np.int64]]:
    """The best tree over the root and the tokens in `members`: its score, and each position's head or -1.

    `arcs[h, m]` is the score of m hanging from h, where 0 is the root and i + 1 is token i. If every tree needs an
    arc of −∞, that is the score.
    """
    places, count = np.zeros(len(arcs), np.int64), 1
    for token in range(len(members)):
        if members[token]:
            places[count] = token + 1
            count += 1
    # A node is a member, or a contracted cycle. For each, the best arc from member h, and the member that it enters.
    into, entered = np.empty((2 * count, count)), np.empty((2 * count, count), np.int64)
    table = np.zeros((5, 2 * count), np.int64)
    outermost, cycle_of, source, state, path = table[0], table[1], table[2], table[3], table[4]
    for m in range(count):
        outermost[m] = m
        place = np.uint64(places[m])  # an unsigned index spares numba's check for a negative one
        for h in range(count):
            into[m, h], entered[m, h] = arcs[np.uint64(places[h]), place], m
    state[0], nodes = _ROOTED, count

    for start in range(1, count):
        node, depth = outermost[start], 0
        while state[node] != _ROOTED:
            if state[node] == _ON_THE_PATH:
                first, node, part = node, nodes, -1
                nodes += 1
                for h in range(count):
                    into[node, h], entered[node, h] = -np.inf, entered[first, h]
                while part != first:
                    depth -= 1
                    part = path[depth]
                    cycle_of[part], replaced = node, into[part, source[part]]
                    for h in range(count):
                        if outermost[h] == part:
                            outermost[h] = node
                        if into[part, h] - replaced > into[node, h]:
                            into[node, h], entered[node, h] = into[part, h] - replaced, entered[part, h]
            best = into[node, 0]
            for h in range(1, count):
                if into[node, h] > best and outermost[h] != node:
                    source[node], best = h, into[node, h]
            state[node], path[depth] = _ON_THE_PATH, node
            node, depth = outermost[source[node]], depth + 1
        for step in range(depth):
            state[path[step]] = _ROOTED

    # A cycle's arc displaces the arc of each node inside it that it passes through.
    total, heads = 0.0, np.full(len(arcs), -1)
    for node in range(nodes - 1, 0, -1):
        if state[node] == _ROOTED or state[node] == _ON_THE_PATH:
            m = entered[node, source[node]]
            heads[places[m]] = places[source[node]]
            total += arcs[places[source[node]], places[m]]
            while m != node:
                state[m], m = _NEW, cycle_of[m]
    return total, heads
