"""A back end's claims against brute force, on small seeded problems of every kind."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from compsuite.solvers.constraints import Constraint
from compsuite.solvers.problem import Problem, Solution
from compsuite.solvers.solving import solve

_KINDS = ("tokens", "pairs", "bigrams", "trigrams", "bigrams and arcs")
_PROBLEMS_OF_A_KIND, _TOKENS, _TOLERANCE = 12, 8, 1e-6


def _problem(kind: str, seed: int) -> Problem:
    """Half have constraints, of which some cannot be met, and some have very small scores."""
    rng, n, size = np.random.default_rng(seed), _TOKENS, 1e-7 if seed % 5 == 4 else 1.0
    pairs = [(int(a), int(b)) for a, b in (rng.permutation(n)[:2] for _ in range(5))]
    constraints = [*(Constraint.together(*pair) for pair in pairs), Constraint.any_of([0, n - 1])]
    most = int(rng.integers(2, n - 1))
    return Problem(
        rng.normal(0, size, n),
        {pair: rng.normal(0, size) for pair in combinations(range(n), 2)} if kind == "pairs" else {},
        rng.normal(0, size, (n + 2,) * 2) if "bigrams" in kind else None,
        rng.normal(0, size, (n + 2,) * 3) if kind == "trigrams" else None,
        constraints if seed % 2 else (),
        min_length=most if seed % 3 else 1,
        max_length=most,
        arcs=rng.normal(0, size, (n + 1,) * 2) if "arcs" in kind else None,
        name=f"check/{kind}/{seed}",
    )


def _falsehood(problem: Problem, said: Solution) -> str | None:
    masks = filter(problem.allows, product((False, True), repeat=len(problem)))
    if (best := max(map(problem.score, masks), default=None)) is None:
        return None
    least = best - _TOLERANCE * abs(best)
    if said.status == "infeasible":
        return f"it said infeasible, but a mask scores {best:.6g}; with no proof, say timeout or heuristic"
    if said.status == "optimal" and said.objective is not None and said.objective < least:
        return f"it said optimal at {said.objective:.6g}, but a mask scores {best:.6g}; with no proof, say heuristic"
    if said.bound is not None and said.bound < least:
        return f"it gave the bound {said.bound:.6g}, but a mask scores {best:.6g}; a bound must be at least the optimum"
    return None


def false_claims(backend: str, timeout: float) -> Iterator[str | None]:
    """For each problem, what is false, or None. A back end may refuse a kind of problem, which claims nothing."""
    for kind, seed in product(_KINDS, range(_PROBLEMS_OF_A_KIND)):
        problem = _problem(kind, seed)
        try:
            said = solve(problem, backend, timeout)
        except Exception:
            yield None
        else:
            falsehood = _falsehood(problem, said)
            yield falsehood and f"on {_TOKENS} tokens with scores for {kind}: {falsehood}"
