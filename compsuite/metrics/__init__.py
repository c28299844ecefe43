"""Metrics. Each scores one output against one reference; a table shows its mean over sentences."""

from compsuite.metrics.definitions import Pair, register_metric

__all__ = ["Pair", "register_metric"]
