import time
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pytest

import compsuite
from compsuite import Budget, CompsuiteError, Sentence
from compsuite.solvers import Constraint, ILPCompressor, Problem, Solution, solve, solve_best
from compsuite.solvers.backends import lagrangian, native
from tests.solvers.problems import (
    GENERAL,
    all_objectives,
    brute_force,
    dense_problem,
    random_problem,
)

PLAIN = Problem(np.array([1.0, 2.0, 4.0]), max_length=2)
CASE = Sentence(("a", "b", "c")), Budget(1, 2)


@dataclass(kw_only=True)
class Plain(ILPCompressor):
    def problems(self, sentence, budget):
        yield Problem(np.ones(3), constraints=[Constraint.any_of([])])
        time.sleep(0.02)
        yield PLAIN


def answering(*answer, **more):
    compsuite.register_backend("mine")(lambda problem, timeout, start=None: Solution(*answer, **more))
    return "mine"


@pytest.mark.parametrize("kind", ["tokens", "pairs", "bigrams trigrams", "bigrams arcs forbidden"])
@pytest.mark.parametrize("backend", ["native", "viterbi", *GENERAL])
def test_the_k_best_are_those_of_brute_force(backend, kind):
    for seed in range(2, 5) if backend in GENERAL else range(60):
        problem, k = random_problem(seed, kind), 3 if backend in GENERAL else 1 + seed % 12
        found = solve_best(problem, k, backend)
        assert [each.objective for each in found] == pytest.approx(all_objectives(problem)[:k], abs=1e-6), (
            seed
        )
        assert len({each.keep for each in found if each.status == "optimal"}) == len(found)


def test_a_heuristics_k_best_are_sorted_and_end_where_it_gives_up():
    @compsuite.register_backend("listed")
    def listed(problem, timeout, masks):
        return Solution(next(filter(problem.allows, masks), None), "heuristic")

    found = solve_best(PLAIN, 5, "listed", masks=[[1, 0, 0], [0, 0, 1]])
    assert [(each.objective, each.status) for each in found] == [
        (4, "heuristic"),
        (1, "heuristic"),
        (None, "unsolved"),
    ]
    with pytest.raises(CompsuiteError, match="1 or more"):
        solve_best(PLAIN, 0)


@pytest.mark.parametrize("kind", ["pairs", "bigrams trigrams", "bigrams arcs forbidden"])
@pytest.mark.parametrize("backend", ["native", *GENERAL])
def test_a_start_leaves_the_optimum_as_it_is(backend, kind):
    for seed in range(8 if backend in GENERAL else 60):
        problem = random_problem(seed, kind)
        for start in solve_best(problem, 3)[::2]:
            found = solve(problem, backend, start=start.keep)
            assert (found.status, found.objective) == ("optimal", pytest.approx(brute_force(problem))), seed
            assert found.incumbents[0] == (0, start.keep, start.objective)


@pytest.mark.parametrize("backend", [native, lagrangian])
@pytest.mark.parametrize(
    "problem", [replace(dense_problem(16), arcs=arcs) for arcs in (None, np.zeros((17, 17)))]
)
def test_a_search_from_the_optimum_finds_nothing_better(backend, problem):
    best = solve(problem)
    assert {tuple(each.keep) for each in backend.solve(problem, 30).incumbents} - {best.keep}
    warm = backend.solve(problem, 30, start=best.keep)
    assert {tuple(warm.keep), *(tuple(each.keep) for each in warm.incumbents)} == {best.keep}


@pytest.mark.parametrize(
    ("backend", "options"),
    [("cbc", {"maxNodes": 0, "cuts": False}), ("cpsat", {"stop_after_first_solution": True})],
)
def test_a_start_reaches_the_library(backend, options):
    """The back end is called directly, since `solve` would put the start in the place of a worse answer."""
    problem, method = dense_problem(18), compsuite.systems.registry.backends.get(backend)
    best = solve(problem)
    assert problem.score(method(problem, 30, **options).keep) < best.objective
    assert tuple(method(problem, 30, start=best.keep, **options).keep) == best.keep


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ((None, "timeout"), "feasible"),
        ((None, "heuristic"), "heuristic"),
        (([1, 0, 0], "heuristic"), "heuristic"),
    ],
)
def test_an_answer_is_never_worse_than_its_start(answer, status):
    found = solve(PLAIN, answering(*answer), start=[0, 1, 0])
    assert (found.keep, found.status, found.objective) == ((False, True, False), status, 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"start": [1, 1, 1]}, "a mask that the problem allows"),
        ({"start": [1, 0]}, "a mask that the problem allows"),
        ({"start": [1, 0, 0], "backend": "lp"}, "lp takes no start"),
        ({"start": [1, 0, 0], "warm_start": "viterbi"}, "not both"),
    ],
)
def test_a_start_that_cannot_be_used_is_refused(call, message):
    with pytest.raises(CompsuiteError, match=message):
        solve(PLAIN, **call)


def test_a_warm_start_comes_from_another_back_end_whose_time_counts():
    seen = []

    @compsuite.register_backend("slow")
    def slow(problem, timeout):
        time.sleep(0.05)
        seen.append(timeout)
        return Solution(None if problem.constraints else [1, 0, 0], "heuristic")

    @compsuite.register_backend("after")
    def after(problem, timeout, start=None):
        seen.append((timeout, start))
        return solve(problem, "viterbi")

    found = solve(PLAIN, "after", 10, warm_start="slow")
    assert 4 < seen[0] <= 5
    assert (seen[1][0] <= 9.95, seen[1][1]) == (True, (True, False, False))
    assert [(each.seconds >= 0.05, each.objective) for each in found.incumbents] == [(True, 1), (True, 6)]

    output = Plain(backend="after", warm_start="slow").compress(*CASE)
    assert seen[3][1] is None
    assert [(seconds >= 0.1, objective) for seconds, objective in output.incumbents] == [
        (True, 1),
        (True, 6),
    ]


def test_incumbents_are_rescored_and_only_improvements_stay():
    given = [(0, [1, 0, 0], 99.0), (1e-9, [0, 0, 1]), (2e-9, [0, 1, 0])]
    found = solve(PLAIN, answering([0, 1, 1], "heuristic", incumbents=given))
    assert [each.objective for each in found.incumbents] == [1, 4, 6]
    assert found.incumbents[-1].keep == found.keep


@pytest.mark.parametrize(
    ("answer", "incumbent", "message"),
    [
        (([1, 0, 0], "heuristic"), (0, [1, 1, 1]), "breaks the problem's length"),
        (([1, 0, 0], "heuristic"), (1e6, [1, 0, 0]), "count the seconds"),
        (([1, 0, 0], "heuristic"), (float("nan"), [1, 0, 0]), "count the seconds"),
        (([1, 0, 0], "optimal"), (0, [0, 1, 0]), "said optimal, but it had a better"),
        ((None, "infeasible"), (0, [0, 1, 0]), "said infeasible, but it had a better"),
        ((None, "optimal"), (0, [0, 1, 0]), "gave no mask"),
    ],
)
def test_an_answer_that_its_incumbents_belie_is_an_error(answer, incumbent, message):
    with pytest.raises(RuntimeError, match=message):
        solve(PLAIN, answering(*answer, incumbents=[incumbent]))


@pytest.mark.parametrize("backend", ["native", "viterbi", "lagrangian", "lp", *GENERAL])
def test_built_in_back_ends_give_their_incumbents(backend):
    found = solve(dense_problem(17), backend)
    assert found.incumbents[-1].objective == found.objective
    assert all(a.seconds <= b.seconds and a.objective < b.objective for a, b in pairwise(found.incumbents))
    assert len(found.incumbents) > 1 or backend not in ("native", "viterbi", "cpsat")


def test_a_system_whose_heuristic_finds_nothing_says_so_and_tries_no_relaxed_problem():
    output = Plain(backend=answering(None, "heuristic")).compress(*CASE)
    assert (output.status, output.keep, output.relaxed) == ("unsolved", (False,) * 3, False)
