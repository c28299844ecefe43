"""Which value of a metric is best, and the metrics that come from back ends and not from a reference."""

from collections.abc import Callable
from typing import Literal

Best = Literal["high", "low", "zero", "none"]
MERIT: dict[str, Callable[[float], float]] = {
    "high": lambda x: x,
    "low": lambda x: -x,
    "zero": lambda x: -abs(x),
}
"""For each direction that has a best value, a function that is greatest there."""

OF_SOLVERS: dict[str, tuple[Best, str]] = {
    "objective": ("none", "the objective of the output, in its method's own units"),
    "gap": ("low", "percent by which the objective is under the best that any back end found"),
    "bound": ("none", "a value that the back end has proved no objective to exceed"),
    "bound_gap": ("low", "percent by which the bound is over the best objective that any back end found"),
    "nodes": ("none", "the nodes of the back end's search"),
}
