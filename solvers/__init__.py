"""Optimisation and search methods. A method states a `Problem`, and a back end solves it."""

from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Constraint, Problem, Solution
from compsuite.solvers.solving import solve

__all__ = ["Constraint", "ILPCompressor", "Problem", "Solution", "solve"]
