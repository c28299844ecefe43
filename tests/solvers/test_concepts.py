import numpy as np
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.solvers import Problem, solve
from tests.solvers.problems import GENERAL, brute_force, random_problem, with_penalties


@pytest.mark.parametrize("kind", ["concepts", "concepts pairs", "concepts bigrams", "concepts trigrams arcs"])
@pytest.mark.parametrize("backend", ["native", "viterbi", *GENERAL])
def test_exact_back_ends_match_brute_force(backend, kind):
    for seed in range(200 if backend == "native" and "grams" not in kind else 12):
        problem = random_problem(seed, kind)
        if seed % 6 == 5:
            problem = with_penalties(problem, seed, -1e12)
        expected, found = brute_force(problem), solve(problem, backend)
        assert found.status == ("infeasible" if expected is None else "optimal"), seed
        assert found.objective == (expected and pytest.approx(expected, rel=1e-12, abs=1e-6)), seed


@pytest.mark.parametrize(("backend", "solver"), [("native", "native"), ("lagrangian", "lp")])
def test_a_concept_is_paid_once_and_only_for_a_whole_group(backend, solver):
    problem = Problem(
        np.array([-1, -2, -0.1, -0.1]), concepts=[(5, [[0], [1]]), (3, [[2, 3]]), (-9, [[0, 3]])]
    )
    assert problem.score([True, True, True, False]) == pytest.approx(1.9)
    found = solve(problem, backend)
    assert (found.keep, found.backend) == ((False, True, True, True), solver)


def test_a_masks_vector_meets_the_program_and_has_its_score():
    for seed in range(40):
        problem = random_problem(seed, "concepts bigrams")
        if keep := solve(problem).keep:
            milp = problem.milp()
            vector = milp.vector(keep)
            assert (milp.matrix @ vector <= milp.row_upper).all()
            assert milp.objective @ vector == pytest.approx(problem.score(keep))
            assert len(set(milp.names)) == len(vector)


@pytest.mark.parametrize(
    "concept",
    [(1, [0, 1]), (1, [[]]), (1, [[2]]), (1, [[-1]]), (1, [[0.5]]), (-np.inf, [[0]]), 1, ([[0]], 1)],
)
def test_a_bad_concept_is_refused(concept):
    with pytest.raises(CompsuiteError, match="a list of groups"):
        Problem(np.zeros(2), concepts=[concept])


def test_a_plug_in_gets_concepts_only_if_it_asks():
    problem = Problem(np.zeros(2), concepts=[(1, [[0]])])
    compsuite.register_backend("plain", arcs=True)(lambda problem, timeout: solve(problem))
    compsuite.register_backend("able", concepts=True)(lambda problem, timeout: solve(problem))
    assert solve(problem, "able").objective == 1
    with pytest.raises(CompsuiteError, match="concepts=True"):
        solve(problem, "plain")
