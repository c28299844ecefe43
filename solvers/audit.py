"""Check a back end against brute force, on small seeded problems in which each field in turn decides the answer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from compsuite.core.progress import track
from compsuite.solvers.backends.answers import BadAnswerError
from compsuite.solvers.backends.options import check_options
from compsuite.solvers.constraints import Constraint
from compsuite.solvers.problem import Problem, Solution
from compsuite.solvers.solving import solve_checked, supports

_FIELDS = ("tokens", "pairs", "bigrams", "trigrams", "arcs", "concepts")
_SEEDS, _TOKENS, _TOLERANCE = 8, 7, 1e-6
# A heuristic may by chance give one mask for two problems, but hardly for so many pairs of them.
_ENOUGH_PAIRS = 4


def _problems(field: str, seed: int) -> list[Problem]:
    """Make two problems that differ only in the sign of one field's scores.

    Half have constraints, of which some cannot be met. Some have other scores too, tokens of several lengths, very
    small scores, or scores of −∞.
    """
    rng, n, size = np.random.default_rng([seed, _FIELDS.index(field)]), _TOKENS, 1e-7 if seed == 4 else 1.0
    shapes = {
        "tokens": (n,),
        "pairs": (n, n),
        "bigrams": (n + 2,) * 2,
        "trigrams": (n + 2,) * 3,
        "arcs": (n + 1,) * 2,
        "concepts": (n,),
    }
    a, b, c, d, e, f, g = rng.permutation(n).tolist()
    constraints = [
        Constraint.together(a, b),
        Constraint.requires(c, d),
        Constraint.any_of([e, f]),
        Constraint({a: 2, e: 1, g: -1}, 0, 2),
    ]
    if seed == 7:
        constraints += [Constraint.fix(a, True), Constraint.fix(b, False)]
    lengths = rng.integers(1, 5, n) if seed in (2, 3) else np.ones(n, int)
    most = int(lengths.sum() * rng.uniform(0.35, 0.7))
    has_bigrams = field in ("trigrams", "arcs", "concepts") and seed % 2
    plain = Problem(
        rng.normal(0, size, n),
        bigrams=rng.normal(0, size, shapes["bigrams"]) if has_bigrams else None,
        constraints=constraints if seed % 2 else (),
        min_length=most if seed % 3 else 1,
        max_length=most,
        lengths=lengths.tolist(),
        name=f"check/{field}/{seed}",
    )
    scores = rng.normal(0, 2 * size, shapes[field])
    forbidden = rng.random(scores.shape) < (0.7 if field == "arcs" else 0.3)
    if seed not in (5, 6) or field not in ("bigrams", "trigrams", "arcs"):
        forbidden[:] = False
    groups = [[rng.permutation(n)[: rng.integers(1, 4)] for _ in range(1 + k % 3)] for k in range(n)]
    problems = []
    for signed in (scores, -scores):
        value: Any = np.where(forbidden, -np.inf, signed)
        if field == "pairs":
            value = {pair: float(value[pair]) for pair in combinations(range(n), 2)}
        elif field == "concepts":
            value = list(zip(value, groups))
        problems.append(replace(plain, **{field: value}))
    return problems


def _refutation(problem: Problem, said: Solution) -> str | None:
    """Say which of an answer's claims brute force refutes, if any."""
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


def false_claims(
    backend: str, timeout: float, options: Mapping[str, str] | None = None
) -> Iterator[str | None]:
    """Yield what is wrong with each problem's answer, or None, and then a message for each field that was ignored.

    A back end may refuse a kind of problem by raising an error, which claims nothing.
    """
    check_options(backend, options or {}, started=False)
    fields = [field for field in _FIELDS if supports(backend, field)]
    changed: dict[str, list[bool]] = {field: [] for field in fields}
    for field, seed in track(list(product(fields, range(_SEEDS))), f"checking {backend}"):
        masks, where = [], f"on {_TOKENS} tokens with scores for {field}"
        for problem in _problems(field, seed):
            try:
                said = solve_checked(problem, backend, timeout, options or {})
            except BadAnswerError as error:
                yield f"{where}: {error}"
            except Exception:
                yield None
            else:
                masks.append(said.keep)
                refutation = _refutation(problem, said)
                yield f"{where}: {refutation}" if refutation else None
        if len(masks) == 2 and None not in masks:
            changed[field].append(masks[0] != masks[1])
    for field, changes in changed.items():
        if len(changes) >= _ENOUGH_PAIRS and not any(changes):
            yield f"it ignores problem.{field}: negating those scores changed none of {len(changes)} answers"
