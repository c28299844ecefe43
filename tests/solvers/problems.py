"""Seeded problems of every kind, and their optima by brute force."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np

from compsuite.solvers import Constraint, Problem

GENERAL = ["cbc", "cpsat", "highs"]
KINDS = ["tokens", "pairs", "bigrams", "trigrams", "pairs bigrams", "pairs bigrams trigrams"]
WITH_ARCS = ["arcs", "bigrams arcs", "pairs trigrams arcs"]


def random_constraint(rng, n):
    a, b = (int(token) for token in rng.integers(n, size=2))
    tokens = rng.permutation(n)[: rng.integers(1, 5)].tolist()
    terms = {token: int(rng.integers(-3, 4)) for token in tokens}
    bound = rng.integers(-2, 5) / 2
    return [
        Constraint.requires(a, b),
        Constraint.requires(a, b),
        Constraint.together(a, b),
        Constraint.fix(a, bool(rng.integers(2))),
        Constraint.any_of(tokens),
        Constraint(terms, upper=bound),
        Constraint(terms, bound - 1, bound + 1),
    ][rng.integers(7)]


def random_problem(seed, kind, n=None):
    rng = np.random.default_rng(seed)
    n = n or int(rng.integers(1, 7 if "arcs" in kind else 9))
    # Whole-number scores give many ties.
    draw = rng.normal if seed % 3 else lambda size=None: rng.integers(-2, 3, size) * 1.0
    lengths = rng.integers(1, 6, n) if seed % 4 == 0 else np.ones(n, int)
    low, high = sorted(rng.integers(1, lengths.sum() + 1, 2).tolist())
    pairs = [pair for pair in itertools.permutations(range(n), 2) if rng.random() < 0.25]
    problem = Problem(
        draw(size=n),
        {pair: float(draw()) for pair in pairs} if "pairs" in kind else {},
        draw(size=(n + 2,) * 2) if "bigrams" in kind else None,
        draw(size=(n + 2,) * 3) if "trigrams" in kind else None,
        [random_constraint(rng, n) for _ in range(rng.integers(6))],
        low,
        low if seed % 2 else high,
        lengths.tolist(),
        draw(size=(n + 1,) * 2) if "arcs" in kind else None,
    )
    if "concepts" in kind:
        groups = [
            [rng.integers(n, size=rng.integers(1, 4)) for _ in range(rng.integers(4))] for _ in range(5)
        ]
        problem = replace(problem, concepts=[(2 * draw(), own) for own in groups])
    for name in ("bigrams", "trigrams", "arcs"):
        if "forbidden" in kind and (scores := getattr(problem, name)) is not None:
            banned = rng.random(scores.shape) < rng.uniform(0.1, 0.6)
            problem = replace(problem, **{name: np.where(banned, -np.inf, scores)})
    return problem


def with_penalties(problem, seed, penalty):
    """The problem with about a fifth of its scores replaced."""
    rng = np.random.default_rng(seed)
    arrays = {
        name: np.where(rng.random(scores.shape) < 0.2, penalty, scores)
        for name in ("tokens", "bigrams", "trigrams", "arcs")
        if (scores := getattr(problem, name)) is not None
    }
    pairs = {pair: penalty if rng.random() < 0.2 else score for pair, score in problem.pairs.items()}
    concepts = [(penalty if rng.random() < 0.2 else score, groups) for score, groups in problem.concepts]
    return replace(problem, pairs=pairs, concepts=concepts, **arrays)


def tree_score(arcs, places):
    """The best tree, by growing every subset of the places one leaf at a time."""

    @cache
    def best(inside):
        return max(
            (best(inside - {m}) + max(arcs[h, m] for h in {0, *inside} - {m}) for m in inside), default=0.0
        )

    return best(frozenset(places))


def all_objectives(problem):
    """Those of the valid masks, the best first. It is written apart from Problem.allows and Problem.score."""
    n, scores = len(problem), []
    for size in range(1, n + 1):
        for kept in itertools.combinations(range(n), size):
            if not problem.min_length <= sum(problem.lengths[t] for t in kept) <= problem.max_length:
                continue
            if not all(
                c.lower <= sum(c.terms.get(t, 0) for t in kept) <= c.upper for c in problem.constraints
            ):
                continue
            path = [0, *(t + 1 for t in kept), n + 1]
            score = sum(problem.tokens[t] for t in kept)
            score += sum(w for pair, w in problem.pairs.items() if set(pair) <= set(kept))
            score += sum(w for w, groups in problem.concepts if any(set(g) <= set(kept) for g in groups))
            if problem.bigrams is not None:
                score += sum(problem.bigrams[step] for step in itertools.pairwise(path))
            if problem.trigrams is not None:
                score += sum(problem.trigrams[step] for step in zip(path, path[1:], path[2:]))
            if problem.arcs is not None:
                score += tree_score(problem.arcs, path[1:-1])
            scores.append(score)
    return sorted((score for score in scores if score > -np.inf), reverse=True)


def brute_force(problem):
    """The best objective, or None."""
    return next(iter(all_objectives(problem)), None)


def dense_problem(n=14):
    rng = np.random.default_rng(1)
    pairs = {pair: rng.normal() for pair in itertools.combinations(range(n), 2)}
    return Problem(rng.normal(size=n), pairs, min_length=n // 2, max_length=n // 2)


def joint_problem(seed, n):
    rng = np.random.default_rng(seed)
    arcs = rng.normal(size=(n + 1,) * 2) - 3 * (np.arange(n + 1) == 0)[:, None]
    return Problem(
        np.zeros(n), bigrams=rng.normal(size=(n + 2,) * 2), min_length=n // 2, max_length=n // 2, arcs=arcs
    )
