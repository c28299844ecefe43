from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

import compsuite
from compsuite import Budget, CompsuiteError, Sentence
from compsuite.solvers import ILPCompressor, Problem, Solution, solve
from tests.solvers.problems import dense_problem

PROBLEM = Problem(np.ones(2))


@dataclass(kw_only=True)
class Method(ILPCompressor):
    decode_options = frozenset({"backend"})

    def problems(self, sentence, budget):
        yield PROBLEM


@pytest.fixture
def calls():
    calls = []

    @compsuite.register_backend("anneal")
    def anneal(problem: "NotImported", seconds, steps: "int" = 9, *, heat=1.0, move: Literal["a", "b"] = "a"):  # noqa: F821
        calls.append((steps, heat, move))
        return Solution([1, 1], "heuristic")

    compsuite.register_backend("needy")(lambda problem, timeout, licence: None)
    return calls


def test_options_are_converted_and_reach_the_back_end(calls):
    solve(PROBLEM, "anneal")
    solve(PROBLEM, "anneal", steps=5, heat=0.5)
    system = Method(backend="anneal", backend_options={"steps": "500", "heat": "2", "move": "b"})
    system.compress(Sentence(("a", "b")), Budget(1, 2))
    assert calls == [(9, 1.0, "a"), (5, 0.5, "a"), (500, 2.0, "b")]
    assert system.decode_options >= {"backend", "backend_options", "warm_start"}


@pytest.mark.parametrize(
    ("backend", "options", "message"),
    [
        (
            "anneal",
            {"step": "1"},
            "unknown anneal option 'step'; use one of: steps, heat, move. Did you mean 'steps'",
        ),
        ("anneal", {"seconds": "1"}, "unknown anneal option"),
        ("anneal", {"steps": "many"}, "bad option steps=many"),
        ("anneal", {"move": "c"}, "'a' or 'b'"),
        ("needy", {}, "needs the option 'licence'"),
        ("native", {"start": "1"}, "there are none"),
        ("lagrangian", {"steps": "0"}, "greater than or equal to 1"),
        ("highs", {"nodes": "1"}, "use one of: presolve, node_limit, mip_rel_gap"),
        ("cbc", {"gapRel": "-1"}, "bad option gapRel"),
        ("cpsat", {"workers": "2"}, "Did you mean 'num_workers'"),
        ("cpsat", {"search_branching": "BEST"}, "FIXED_SEARCH"),
    ],
)
def test_a_system_refuses_a_bad_option_when_it_is_made(calls, backend, options, message):
    with pytest.raises(CompsuiteError, match=message):
        Method(backend=backend, backend_options=options)


def test_a_system_refuses_a_warm_start_that_cannot_be_used(calls):
    with pytest.raises(CompsuiteError, match="anneal takes no start"):
        Method(backend="anneal", warm_start="native")
    with pytest.raises(CompsuiteError, match="unknown back end 'aneal'"):
        Method(warm_start="aneal")


def test_a_back_end_with_open_keywords_gets_them_as_typed():
    seen = {}
    compsuite.register_backend("open")(lambda p, t, **more: seen.update(more) or Solution(None, "timeout"))
    solve(PROBLEM, "open", anything="1")
    assert seen == {"anything": "1"}


@pytest.mark.parametrize(
    ("backend", "options"),
    [
        ("lagrangian", {"steps": "1"}),
        ("highs", {"node_limit": "1", "presolve": "false"}),
        ("highs", {"mip_rel_gap": "5"}),
        ("cbc", {"maxNodes": "0", "cuts": "false"}),
        ("cbc", {"gapRel": "0.9"}),
        ("cpsat", {"stop_after_first_solution": "true", "search_branching": "FIXED_SEARCH"}),
        ("cpsat", {"relative_gap_limit": "5"}),
        ("cpsat", {"absolute_gap_limit": "50"}),
    ],
)
def test_a_library_that_an_option_stops_early_claims_no_proof(backend, options):
    problem = dense_problem(16)
    found = solve(problem, backend, **options)
    assert found.status == "feasible"
    assert found.bound >= solve(problem).objective


@pytest.mark.parametrize("name", ["compact", "tagger-ilp", "transformer-ilp", "thadani", "td-lambda-exact"])
def test_built_in_systems_take_the_options(name):
    system = compsuite.systems.registry.systems.get(name)
    made = system(backend="lagrangian", backend_options={"steps": "3"}, warm_start="viterbi")
    assert made.decode_options >= {"backend_options", "warm_start"}
    assert made.solve_in_order([dense_problem(8)]).backend == "lagrangian"
    with pytest.raises(CompsuiteError, match="unknown lagrangian option"):
        system(backend="lagrangian", backend_options={"step": "3"})
