import itertools
import math

import numpy as np
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.solvers import Constraint, Problem, Solution, solve
from compsuite.solvers.backends import formulation, native
from compsuite.solvers.backends.native import elimination
from compsuite.solvers.backends.native.arrays import to_arrays

GENERAL = ["cbc", "cpsat", "highs"]
KINDS = ["tokens", "pairs", "bigrams", "trigrams", "pairs bigrams", "pairs bigrams trigrams"]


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
    n = n or int(rng.integers(1, 9))
    # Whole-number scores give many ties.
    draw = rng.normal if seed % 3 else lambda size=None: rng.integers(-2, 3, size) * 1.0
    lengths = rng.integers(1, 6, n) if seed % 4 == 0 else np.ones(n, int)
    low, high = sorted(rng.integers(1, lengths.sum() + 1, 2).tolist())
    pairs = [pair for pair in itertools.permutations(range(n), 2) if rng.random() < 0.25]
    return Problem(
        draw(size=n),
        {pair: float(draw()) for pair in pairs} if "pairs" in kind else {},
        draw(size=(n + 2,) * 2) if "bigrams" in kind else None,
        draw(size=(n + 2,) * 3) if "trigrams" in kind else None,
        [random_constraint(rng, n) for _ in range(rng.integers(6))],
        low,
        low if seed % 2 else high,
        lengths.tolist(),
    )


def brute_force(problem):
    """The best objective or None, written apart from Problem.allows and Problem.score."""
    n, best = len(problem), None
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
            if problem.bigrams is not None:
                score += sum(problem.bigrams[step] for step in itertools.pairwise(path))
            if problem.trigrams is not None:
                score += sum(problem.trigrams[step] for step in zip(path, path[1:], path[2:]))
            best = score if best is None else max(best, score)
    return best


def check_against_brute_force(backend, kind, seeds):
    statuses = set()
    for seed in seeds:
        problem = random_problem(seed, kind)
        expected, solution = brute_force(problem), solve(problem, backend)
        assert solution.status == ("infeasible" if expected is None else "optimal"), seed
        assert solution.objective == pytest.approx(expected, abs=1e-6), seed
        assert solution.backend == backend
        statuses.add(solution.status)
    assert statuses == {"optimal", "infeasible"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_back_ends_match_brute_force(backend, kind):
    check_against_brute_force(backend, kind, range(500 if backend == "native" else 30))


@pytest.mark.parametrize("kind", ["tokens", "bigrams"])
def test_viterbi_matches_brute_force(kind):
    check_against_brute_force("viterbi", kind, range(500))


def test_viterbi_hands_other_scores_to_native():
    solution = solve(dense_problem(), "viterbi")
    assert (solution.status, solution.backend) == ("optimal", "native")
    assert solution.objective == pytest.approx(brute_force(dense_problem()))


@pytest.mark.parametrize("kind", ["tokens", "pairs"])
def test_search_alone_matches_brute_force(kind, monkeypatch):
    monkeypatch.setattr(elimination, "solve", lambda arrays: None)
    check_against_brute_force("native", kind, range(300))


def test_a_long_tree_is_solved_by_elimination():
    rng = np.random.default_rng(0)
    constraints = [Constraint.requires(token, int(rng.integers(token))) for token in range(1, 300)]
    problem = Problem(rng.normal(size=300), constraints=constraints, min_length=120, max_length=120)
    keep = elimination.solve(to_arrays(problem)).keep
    assert problem.allows(keep)
    assert problem.score(keep) == pytest.approx(solve(problem, "highs").objective)


def dense_problem(n=14):
    rng = np.random.default_rng(1)
    pairs = {pair: rng.normal() for pair in itertools.combinations(range(n), 2)}
    return Problem(rng.normal(size=n), pairs, min_length=n // 2, max_length=n // 2)


def test_past_its_node_limit_native_hands_over_and_says_so(monkeypatch):
    monkeypatch.setattr(native, "NODE_LIMIT", 3)
    solution = solve(dense_problem())
    assert (solution.status, solution.backend) == ("optimal", "highs")
    assert solution.objective == pytest.approx(brute_force(dense_problem()))


def test_a_model_too_large_to_hand_over_gives_the_best_found(monkeypatch):
    monkeypatch.setattr(native, "NODE_LIMIT", 3)
    monkeypatch.setattr(native, "HAND_OVER_VARIABLES", 10)
    solution = solve(dense_problem())
    assert (solution.status, solution.backend) == ("feasible", "native")


@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_a_deadline_is_never_reported_as_a_proof(backend):
    assert solve(dense_problem(60), backend, timeout=0.3).status in ("feasible", "timeout")


@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_constraints_without_terms_or_without_room(backend):
    assert solve(Problem(np.ones(2), constraints=[Constraint.any_of([])]), backend).status == "infeasible"
    assert (
        solve(Problem(np.ones(2), constraints=[Constraint({0: 1}, 0.2, 0.8)]), backend).status == "infeasible"
    )
    assert solve(Problem(np.ones(2), constraints=[Constraint.requires(1, 1)]), backend).objective == 2


@pytest.mark.parametrize("kind", KINDS)
def test_variables_are_counted_without_building(kind):
    problem = random_problem(1, kind, n=7)
    assert formulation.count_variables(problem) == len(formulation.formulate(problem).scores)


def test_a_general_back_end_refuses_a_huge_model():
    with pytest.raises(CompsuiteError, match="backend=native"):
        solve(Problem(np.zeros(200), trigrams=np.zeros((202,) * 3)), "highs")


def test_a_heuristic_that_gives_up_is_not_said_to_break_constraints():
    compsuite.register_backend("quitter")(lambda problem, timeout: Solution(None, "heuristic"))
    with pytest.raises(RuntimeError, match="quitter found no solution"):
        solve(Problem(np.ones(3)), "quitter")


def test_answers_are_checked_and_rescored():
    compsuite.register_backend("boastful")(lambda problem, timeout: Solution([1, 1, 0], "feasible", 99.0))
    assert solve(Problem(np.array([1.0, 2.0, 4.0])), "boastful").objective == 3
    with pytest.raises(RuntimeError, match="breaks"):
        solve(Problem(np.ones(3), max_length=1), "boastful")


@pytest.mark.parametrize(
    "fields",
    [
        {"tokens": [1.0, math.nan]},
        {"bigrams": np.zeros((2, 2))},
        {"pairs": {(0, 2): 1.0}},
        {"pairs": {(1, 1): 1.0}},
        {"constraints": [Constraint.requires(0, -1)]},
        {"constraints": [Constraint({0: 0.5})]},
        {"lengths": [1, 0]},
    ],
)
def test_a_malformed_problem_is_refused(fields):
    with pytest.raises(CompsuiteError):
        Problem(**({"tokens": np.ones(2)} | fields))
