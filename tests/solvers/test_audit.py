import runpy
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

import compsuite
from compsuite.core import progress
from compsuite.solvers import Problem, Solution, solve
from compsuite.solvers.audit import false_claims

# Each field that has a part in the answer, with a word that the finding must have.
FIELDS = {
    "tokens": "tokens",
    "pairs": "pairs",
    "bigrams": "bigrams",
    "trigrams": "trigrams",
    "arcs": "arcs",
    "concepts": "concepts",
    "constraints": "breaks the problem's constraints",
    "min_length": "min_length",
    "max_length": "max_length",
    "lengths": "lengths",
}


def findings(backend, arcs=True, **options):
    compsuite.register_backend("mine", arcs=arcs, concepts=arcs)(backend)
    return list(filter(None, false_claims("mine", 30, options)))


def test_every_field_is_covered():
    assert {field.name for field in fields(Problem)} == {*FIELDS, "name"}


@pytest.mark.parametrize("proves", [True, False])
@pytest.mark.parametrize("field", FIELDS)
def test_a_back_end_that_drops_a_field_is_caught(field, proves):
    def careless(problem, timeout):
        blank = Problem(np.zeros(len(problem)))
        found = solve(replace(problem, **{field: 2**31 if field == "max_length" else getattr(blank, field)}))
        return Solution(found.keep, found.status if proves else "heuristic")

    assert any(FIELDS[field] in finding for finding in findings(careless))


@pytest.mark.parametrize("field", ["bigrams", "trigrams", "arcs"])
def test_a_back_end_that_uses_what_is_forbidden_is_caught(field):
    def careless(problem, timeout):
        if getattr(problem, field) is not None:
            problem = replace(problem, **{field: np.nan_to_num(getattr(problem, field), neginf=0)})
        return Solution(solve(problem).keep, "heuristic")

    assert any("-inf" in finding for finding in findings(careless))


@pytest.mark.parametrize("backend", ["native", "viterbi", "lagrangian", "lp"])
def test_a_sound_back_end_passes(backend):
    assert not any(false_claims(backend, 30))


@pytest.mark.parametrize(("backend", "options"), [("climb", {}), ("anneal", {"steps": "100"})])
def test_the_examples_pass(backend, options):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "backend.py"))
    assert not any(false_claims(backend, 30, options))
    assert solve(Problem(np.array([-1.0, 2.0, -3.0])), backend, **options).objective == 2


def test_a_weak_heuristic_passes_and_may_refuse_a_kind_of_problem():
    def sample(problem, timeout):
        if problem.trigrams is not None:
            raise NotImplementedError
        masks = (np.random.default_rng(0).random((30, len(problem))) < 0.5).tolist()
        return Solution(max(filter(problem.allows, masks), key=problem.score, default=None), "heuristic")

    assert findings(sample, arcs=False) == []


def test_the_options_are_used_and_progress_is_shown(monkeypatch):
    def switched(problem, timeout, honest=True):
        return solve(problem) if honest else Solution(None, "infeasible")

    shown = []
    monkeypatch.setattr(progress, "_sink", lambda *update: shown.append(update))
    assert "said infeasible" in findings(switched, honest="false")[0]
    assert (shown[0], shown[-1]) == (("checking mine", 0, 48), ("checking mine", 48, 48))
