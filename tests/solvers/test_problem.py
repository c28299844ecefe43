import numpy as np

from compsuite.solvers import Problem


def test_a_bias_is_added_to_each_token_of_a_copy():
    problem = Problem(np.array([1.0, -2.0, 0.5]), max_length=2)
    biased = problem.biased(0.25)
    assert biased.tokens.tolist() == [1.25, -1.75, 0.75]
    assert biased.max_length == 2
    assert problem.tokens.tolist() == [1.0, -2.0, 0.5]
