"""Tables, statistics, plots and a web page, made from finished runs alone."""

from compsuite.reports.reporting import report

__all__ = ["report"]
