import itertools
import runpy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from compsuite import Budget, Sentence
from compsuite.solvers import MILP, Constraint, ILPCompressor, Problem, solve
from compsuite.solvers.audit import false_claims
from compsuite.solvers.backends.pulp_model import pulp, without_deprecations
from compsuite.solvers.problem_files import write_problem
from tests.solvers.problems import KINDS, WITH_ARCS, brute_force, joint_problem, random_problem

SCIP = Path(__file__).parents[2] / "examples" / "scip.py"


@pytest.mark.parametrize("kind", [*KINDS, *WITH_ARCS, "bigrams trigrams arcs forbidden"])
def test_a_mask_is_a_solution_with_its_score_just_if_the_problem_allows_it(kind):
    for seed in range(12):
        problem = random_problem(seed, kind, n=5)
        milp = problem.milp()
        assert len(set(milp.names)) == len(milp.objective)
        for keep in itertools.product((False, True), repeat=5):
            x = milp.vector(keep)
            rows = milp.matrix @ x
            within = [milp.row_lower <= rows, rows <= milp.row_upper, milp.lower <= x, x <= milp.upper]
            assert all(map(np.all, within)) == problem.allows(keep)
            assert milp.mask(x) == list(keep)
            if problem.allows(keep):
                assert milp.objective @ x == pytest.approx(problem.score(keep))


@pytest.mark.parametrize("kind", ["bigrams", "trigrams"])
def test_an_n_gram_has_a_variable_just_if_a_valid_mask_holds_it(kind):
    """That is so for implications. With other constraints, some variables may be of no use."""
    for seed in range(30):
        rng, order = np.random.default_rng(seed), 2 if kind == "bigrams" else 3
        needs = [Constraint.requires(*rng.integers(7, size=2).tolist()) for _ in range(4)]
        constraints = [*needs, Constraint.fix(seed % 7, True)]
        problem = Problem(np.ones(7), constraints=constraints, **{kind: np.ones((9,) * order)})
        milp, masks = problem.milp(), filter(problem.allows, itertools.product((False, True), repeat=7))
        assert sum(map(milp.vector, masks)).all(), seed


def test_the_length_and_the_root_rule_variables_out():
    problem = Problem(np.ones(9), bigrams=np.ones((11, 11)), arcs=np.ones((10, 10)), min_length=8)
    names = set(problem.milp().names)
    assert {"bigram_0_2", "arc_root_2"} <= names
    assert not {"bigram_0_3", "arc_0_2", "flow_root_2"} & names


def test_variables_are_named_for_their_tokens():
    arcs = np.zeros((4, 4))
    arcs[3, 1] = arcs[1, 2] = arcs[2, 3] = 1
    arcs[0, 3] = 0.5
    milp = Problem(np.ones(3), {(0, 2): 1.0}, trigrams=np.zeros((5, 5, 5)), arcs=arcs).milp()
    assert isinstance(milp, MILP)
    assert {name: x for name, x in zip(milp.names, milp.vector([True, False, True])) if x} == {
        **dict.fromkeys(["keep_0", "keep_2", "pair_0_2", "arc_root_2", "arc_2_0", "flow_2_0"], 1),
        **dict.fromkeys(["bigram_start_0", "trigram_start_0_2", "trigram_0_2_end"], 1),
        "flow_root_2": 2,
    }
    assert [not name.startswith("flow") for name in milp.names] == milp.integrality.tolist()


def test_the_scip_example_passes_the_audit_and_agrees_with_native():
    runpy.run_path(str(SCIP))
    assert not any(false_claims("scip", 30))
    for problem in (joint_problem(0, 8), random_problem(2, "pairs bigrams trigrams", n=8)):
        found = solve(problem, "scip", presolve=True)
        assert (found.status, found.objective) == ("optimal", pytest.approx(solve(problem).objective))


@dataclass(kw_only=True)
class Fixed(ILPCompressor):
    def problems(self, sentence, budget):
        yield random_problem(2, "bigrams arcs forbidden", n=6)


def test_an_exported_file_has_the_optimum_that_is_given_for_it(tmp_path):
    file, case = tmp_path / "p.mps", (Sentence(tuple("abcdef")), Budget(1, 6))
    written = write_problem(Fixed(), *case, file)
    assert written.objective == pytest.approx(brute_force(next(Fixed().problems(*case))))
    with without_deprecations():
        variables, model = pulp.LpProblem.fromMPS(str(file))
        model.solve(pulp.PULP_CBC_CMD(msg=False))
    assert {"keep_0", "bigram_start_0", "arc_root_0"} <= variables.keys()
    assert model.objective.value() == pytest.approx(written.file_optimum)
    unproved = write_problem(Fixed(backend="cbc", backend_options={"gapRel": "0.5"}), *case, file)
    assert (unproved.status, unproved.file_optimum) == ("feasible", None)
