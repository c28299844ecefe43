import numpy as np

from compsuite import Budget, Sentence
from compsuite.solvers import Constraint, Problem


def test_a_bias_is_added_to_each_token_of_a_copy():
    problem = Problem(np.array([1.0, -2.0, 0.5]), max_length=2)
    biased = problem.biased(0.25)
    assert biased.tokens.tolist() == [1.25, -1.75, 0.75]
    assert biased.max_length == 2
    assert problem.tokens.tolist() == [1.0, -2.0, 0.5]


def test_a_problem_keeps_its_constraints_when_the_list_that_gave_them_changes():
    given = [Constraint.fix(0, True)]
    problem = Problem(np.ones(3), constraints=given).within(Sentence("a b c".split()), Budget(0, 2))
    given.clear()
    assert list(problem.constraints) == [Constraint.fix(0, True)]
