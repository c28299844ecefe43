import math
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.solvers import Constraint, Problem, Solution, solve
from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.backends import native
from compsuite.solvers.backends.native import elimination
from compsuite.solvers.backends.native.arrays import to_arrays
from compsuite.solvers.constraints import Constraints
from tests.solvers.problems import (
    GENERAL,
    KINDS,
    WITH_ARCS,
    brute_force,
    dense_problem,
    joint_problem,
    random_problem,
    with_penalties,
)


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


@pytest.mark.parametrize("kind", KINDS + WITH_ARCS)
@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_back_ends_match_brute_force(backend, kind):
    check_against_brute_force(backend, kind, range(500 if backend == "native" else 30))


@pytest.mark.parametrize("kind", ["bigrams", "pairs bigrams trigrams", "arcs", "bigrams arcs"])
@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_minus_infinity_forbids(backend, kind):
    check_against_brute_force(backend, f"{kind} forbidden", range(15 if backend in GENERAL else 200))


@pytest.mark.parametrize("kind", ["tokens", "bigrams", "bigrams forbidden"])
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


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(native, "FIRST_WORK", 0)
    monkeypatch.setattr(native, "WORK_FOR_A_VARIABLE", 0)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("kind", ["pairs bigrams", "bigrams arcs forbidden"])
def test_past_its_work_native_hands_over_and_says_so(kind):
    problems = [random_problem(seed, kind, n=7) for seed in range(40)]
    found = [solve(problem) for problem in problems]
    assert [each.objective for each in found] == pytest.approx(list(map(brute_force, problems)))
    assert {(each.status, each.backend) for each in found} >= {("optimal", "highs"), ("optimal", "native")}


@pytest.mark.usefixtures("impatient")
def test_native_goes_on_with_a_model_too_large_to_hand_over(monkeypatch):
    monkeypatch.setattr(native, "HAND_OVER_VARIABLES", 10)
    solution = solve(dense_problem())
    assert (solution.status, solution.backend) == ("optimal", "native")
    assert solution.objective == pytest.approx(brute_force(dense_problem()))


def test_a_second_budget_is_priced_into_the_bound():
    """Branching alone takes thousands of nodes to find any mask."""
    widths = np.random.default_rng(0).integers(2, 11, 30)
    short = Constraint(dict(enumerate(widths.tolist())), upper=int(0.38 * widths.sum()))
    problem = replace(joint_problem(0, 30), tokens=widths / 3, constraints=[short], arcs=None)
    found = solve(problem)
    assert (found.status, found.backend, found.nodes < 200) == ("optimal", "native", True)
    assert found.objective == pytest.approx(solve(problem, "highs").objective)


@pytest.mark.parametrize("backend", ["native", "viterbi", "highs"])
@pytest.mark.parametrize("kind", ["tokens", "bigrams", "trigrams arcs"])
def test_huge_lengths_take_no_huge_tables(backend, kind):
    for seed in range(12):
        lengths = (5 * 10**5 * 1000 ** (seed % 2) + np.random.default_rng(seed).integers(-9, 9, 7)).tolist()
        most = sum(lengths[:4])
        problem = replace(
            random_problem(seed, kind, n=7), lengths=lengths, min_length=most // 2, max_length=most
        )
        assert solve(problem, backend).objective == pytest.approx(brute_force(problem)), seed


@pytest.mark.parametrize("backend", ["native", "viterbi", *GENERAL])
@pytest.mark.parametrize("kind", ["pairs", "bigrams trigrams", "pairs bigrams arcs"])
def test_huge_penalties_leave_the_optimum_exact(backend, kind):
    """Some optima pay a penalty, and some problems have penalties of two sizes."""
    for seed in range(13 if backend in GENERAL else 130):
        problem = with_penalties(random_problem(seed, kind, n=5), seed, -(10.0 ** (6 + seed % 13)))
        if seed % 3 == 0:
            problem = with_penalties(problem, seed + 1, -1e7)
        expected, found = brute_force(problem), solve(problem, backend)
        assert found.status == ("infeasible" if expected is None else "optimal"), seed
        assert expected is None or found.objective == pytest.approx(expected, rel=1e-6, abs=1e-6), seed


@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_constraints_without_terms_or_without_room(backend):
    assert solve(Problem(np.ones(2), constraints=[Constraint.any_of([])]), backend).status == "infeasible"
    assert (
        solve(Problem(np.ones(2), constraints=[Constraint({0: 1}, 0.2, 0.8)]), backend).status == "infeasible"
    )
    assert solve(Problem(np.ones(2), constraints=[Constraint.requires(1, 1)]), backend).objective == 2


def test_a_general_back_end_refuses_a_huge_model():
    with pytest.raises(CompsuiteError, match="backend=native"):
        solve(Problem(np.zeros(200), trigrams=np.zeros((202,) * 3)), "highs")


def test_a_heuristic_that_gives_up_has_an_outcome_of_its_own():
    compsuite.register_backend("quitter")(lambda problem, timeout: Solution(None, "heuristic"))
    assert solve(Problem(np.ones(3)), "quitter") == Solution(None, "unsolved", backend="quitter")


def test_answers_are_checked_and_rescored():
    compsuite.register_backend("boastful")(lambda problem, timeout: Solution([1, 1, 0], "feasible", 99.0))
    assert solve(Problem(np.array([1.0, 2.0, 4.0])), "boastful").objective == 3
    with pytest.raises(RuntimeError, match="breaks"):
        solve(Problem(np.ones(3), max_length=1), "boastful")


@pytest.mark.parametrize(
    "fields",
    [
        {"tokens": [1.0, math.nan]},
        {"tokens": [1.0, -math.inf]},
        {"bigrams": np.zeros((2, 2))},
        {"bigrams": np.full((4, 4), math.inf)},
        {"arcs": np.full((3, 3), math.nan)},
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


def test_the_best_tree_is_that_of_networkx():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        arcs, members = rng.integers(-9, 9, (16, 16)) * 1.0, rng.random(15) < 0.8
        arcs[0] -= 20  # so that there are many cycles to contract
        places = (np.flatnonzero(members) + 1).tolist()
        graph = nx.DiGraph(
            (h, m, {"weight": arcs[h, m] + 99}) for h in [0, *places] for m in places if h != m
        )
        total, heads = best_tree(arcs, members)
        assert total == sum(arcs[arc] for arc in nx.maximum_spanning_arborescence(graph).edges)
        assert total == sum(arcs[heads[m], m] for m in places)
        assert nx.is_arborescence(nx.DiGraph((heads[m], m) for m in places))


@pytest.mark.parametrize("kind", ["pairs", "bigrams", *WITH_ARCS, "bigrams arcs forbidden"])
def test_lagrangian_brackets_the_optimum_and_says_optimal_only_at_it(kind):
    proofs = 0
    for seed in range(200):
        problem = random_problem(seed, kind)
        expected, found = brute_force(problem), solve(problem, "lagrangian")
        assert (found.status == "infeasible") == (expected is None), seed
        if expected is not None:
            assert found.objective - 1e-9 <= expected <= found.bound + 1e-9, seed
            assert (found.status == "optimal") == (found.bound == found.objective), seed
            proofs += found.status == "optimal"
    assert proofs > (25 if "forbidden" in kind else 50)


@pytest.mark.parametrize("kind", ["pairs", "pairs trigrams", "bigrams arcs", "bigrams arcs forbidden"])
def test_lp_brackets_the_optimum_and_says_optimal_only_at_it(kind):
    statuses = set()
    for seed in range(40):
        problem = random_problem(seed, kind)
        expected, found = brute_force(problem), solve(problem, "lp")
        statuses.add(found.status)
        if expected is not None:
            assert found.keep or "forbidden" in kind, seed
            assert expected <= found.bound + 1e-7, seed
            assert found.status != "optimal" or found.objective == pytest.approx(expected), seed
    assert statuses >= {"optimal", "feasible", "infeasible"}


def test_the_bound_of_lp_is_that_of_the_relaxation():
    """Two thirds of a second token fit."""
    found = solve(Problem(np.array([3.0, 3.0]), lengths=[3, 3], max_length=5), "lp")
    assert (found.status, found.objective, found.bound) == ("feasible", 3, pytest.approx(5))


def test_native_branches_where_the_bound_is_not_met():
    problems = (joint_problem(seed, 12) for seed in range(100))
    problem = next(each for each in problems if solve(each, "lagrangian").status == "feasible")
    found = solve(problem)
    assert found.nodes > 1
    assert found.objective == pytest.approx(solve(problem, "highs").objective)
    assert solve(problem, "viterbi").objective == found.objective


@pytest.mark.parametrize("backend", ["native", *GENERAL])
@pytest.mark.parametrize("factor", [1e-7, 1e-12, 1e9])
def test_the_size_of_the_scores_changes_nothing(backend, factor):
    for seed in range(3):
        joint = joint_problem(seed, 7)
        dense = dense_problem(8 + seed)
        pairs = {pair: factor * score for pair, score in dense.pairs.items()}
        for problem, scaled in [
            (joint, replace(joint, bigrams=factor * joint.bigrams, arcs=factor * joint.arcs)),
            (
                dense,
                replace(dense, tokens=factor * dense.tokens, pairs=pairs, bigrams=np.zeros((10 + seed,) * 2)),
            ),
        ]:
            assert solve(scaled, backend).objective / factor == pytest.approx(solve(problem).objective)


@pytest.mark.parametrize("backend", ["native", *GENERAL])
@pytest.mark.usefixtures("heavy")
def test_a_search_that_is_stopped_gives_a_mask_and_a_bound_but_no_proof(backend):
    problem = dense_problem(60)
    # A busy machine may need longer for a first mask. A proof would take hours.
    tries = (solve(problem, backend, timeout) for timeout in (0.5, 1, 2, 4, 8, 16))
    solution = next((each for each in tries if each.status != "timeout"), None)
    assert solution is not None, "it never found a mask"
    assert solution.status == "feasible"
    assert solution.bound > max(solution.objective, solve(problem, "lagrangian").objective)
    assert solution.nodes >= 0


def test_a_back_end_gets_arcs_only_if_it_says_that_it_takes_them():
    compsuite.register_backend("old")(lambda problem, timeout: Solution([1, 1, 0, 0], "optimal"))
    compsuite.register_backend("new", arcs=True)(lambda problem, timeout: Solution([1, 1, 0, 0], "heuristic"))
    assert solve(Problem(np.ones(4)), "old").objective == 2
    assert solve(joint_problem(0, 4), "new").status == "heuristic"
    with pytest.raises(CompsuiteError, match="old does not take problems with arcs"):
        solve(joint_problem(0, 4), "old")


@pytest.mark.parametrize("backend", ["native", "viterbi", "highs"])
@pytest.mark.parametrize("kind", ["tokens", "bigrams"])
def test_implications_held_as_pairs_are_the_same_constraints(backend, kind):
    for seed in range(40):
        problem = random_problem(seed, kind, n=6)
        pairs = [tuple(np.random.default_rng([seed, k]).permutation(6)[:2].tolist()) for k in range(3)]
        packed = replace(problem, constraints=Constraints(pairs, problem.constraints[: seed % 3]))
        plain = [*(Constraint.requires(*pair) for pair in pairs), *problem.constraints[: seed % 3]]
        assert (list(packed.constraints), packed.constraints[1:]) == (plain, plain[1:])
        assert [packed.constraints[k] for k in range(-len(plain), len(packed.constraints))] == 2 * plain
        assert solve(packed, backend).objective == pytest.approx(brute_force(packed), abs=1e-6)
