"""Optimisation and search methods. A method states a `Problem`, and a back end solves it."""

from compsuite.solvers.constraints import Constraint
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Problem, Solution
from compsuite.solvers.solving import solve

__all__ = ["Constraint", "ILPCompressor", "Problem", "Solution", "solve"]
