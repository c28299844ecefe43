"""Metrics. Each scores one output against one reference; a table shows its mean over sentences."""

from compsuite.metrics.definitions import register_metric
from compsuite.metrics.pairs import Pair

__all__ = ["Pair", "register_metric"]
