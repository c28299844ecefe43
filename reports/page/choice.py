"""The systems and slices that a reader can choose from, and those that the page opens with."""

import math
from collections.abc import Sequence
from typing import Any

from compsuite.core.merit import MERIT
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import Options
from compsuite.reports.page.tables import slices_of
from compsuite.reports.tables.table import Table, printable

_LEADERS = 3
_FEW_SYSTEMS, _FEW_COLUMNS = 8, 15
"""Up to so many, all are shown."""


def choice_data(
    comparisons: Sequence[Comparison], tables: Sequence[Table], options: Options
) -> dict[str, Any]:
    """Each system with its group, and the slices. A user's own systems are plug-ins and scored files."""
    rows = comparisons[0].run.manifest.rows
    own = {row.system for row in rows if not row.shipped and (row.code or row.origin == "scored")}
    groups = {row.system: "Your own" for row in rows if row.system in own}
    groups |= {row.system: "Run here" for row in rows if not row.shipped and row.system not in own}
    groups |= {row.system: row.section for row in rows if row.system not in groups}
    shows_all = comparisons[0].chosen or len(groups) <= _FEW_SYSTEMS
    groups |= {row.system: row.section for table in tables for row in table.rows if row.kind == "published"}
    first = set(groups) if shows_all else _first_systems(comparisons, tables, options)
    systems = [
        {"name": printable(name), "group": printable(group), "own": name in own, "first": name in first}
        for name, group in groups.items()
    ]
    sliced = [table for table in tables if slices_of(table)]
    slices = list(dict.fromkeys(name for table in sliced for name in slices_of(table)))
    too_wide = any(sum(not column.sparse for column in table.columns) > _FEW_COLUMNS for table in sliced)
    return {"systems": systems, "slices": slices, "slice": slices[0] if too_wide else ""}


def _first_systems(comparisons: Sequence[Comparison], tables: Sequence[Table], options: Options) -> set[str]:
    """The user's rows, the baseline, the leading stored systems, and a bold row of every column that has any."""
    first = {
        row.system
        for row in comparisons[0].run.manifest.rows
        if not row.shipped or row.system == options.baseline
    }
    first.update(system for comparison in comparisons for system in _leaders(comparison, options))
    for table in tables:
        for column in table.columns:
            bold = [row.system for row in table.rows if row[column].best]
            if first.isdisjoint(bold):
                first.update(bold[:1])
    return first


def _leaders(comparison: Comparison, options: Options) -> list[str]:
    """The stored systems that are best by the headline metric. One that cannot be bold comes after all that can."""
    metric = options.headline(comparison.run, comparison.corpus)
    merit = MERIT.get(comparison.run.manifest.metrics[metric].best, MERIT["high"])
    contenders = comparison.contenders(metric)

    def rank(system: str) -> tuple[bool, float]:
        mean = comparison.mean(system, metric)
        return system in contenders, -math.inf if math.isnan(mean) else merit(mean)

    stored = [system for system, row in comparison.rows.items() if row.shipped]
    return sorted(stored, key=rank, reverse=True)[:_LEADERS]
