"""The systems and slices that a reader can choose from, and those that the page opens with."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from compsuite.core.merit import MERIT
from compsuite.reports.comparison import Comparison
from compsuite.reports.options import Options
from compsuite.reports.page.tables import slice_of
from compsuite.reports.tables.table import Table, printable

BEST = 3
FEW_SYSTEMS, FEW_COLUMNS = 8, 15
"""Up to so many, all are shown."""


def first_systems(comparisons: Sequence[Comparison], options: Options) -> list[str]:
    """The user's own, the baseline and the best of each table; or all, if they are few or were asked for."""
    manifest = comparisons[0].run.manifest
    if comparisons[0].chosen or len(manifest.systems) <= FEW_SYSTEMS:
        return manifest.systems
    own = [row.system for row in manifest.rows if not row.shipped]
    best = [name for comparison in comparisons for name in _best(comparison, options)]
    return list(dict.fromkeys([*own, *filter(None, [options.baseline]), *best]))


def choice_data(
    comparisons: Sequence[Comparison], tables: Sequence[Table], first: Sequence[str]
) -> dict[str, Any]:
    """Published rows can be chosen too. They are shown at first if every system is."""
    rows = comparisons[0].run.manifest.rows
    own = dict.fromkeys((row.system for row in rows if not row.shipped), "Your own")
    groups = own | {row.system: row.section for row in rows if row.system not in own}
    whole = groups.keys() <= set(first)
    groups |= {row.name: row.section for table in tables for row in table.rows if row.kind == "published"}
    systems = [
        {
            "name": printable(name),
            "group": printable(group),
            "own": name in own,
            "first": whole or name in first,
        }
        for name, group in groups.items()
    ]
    metrics = comparisons[0].run.manifest.metrics
    sliced = [
        [column.slice for column in table.columns if column.name in metrics and slice_of(column, metrics)]
        for table in tables
    ]
    slices = list(dict.fromkeys(name for names in sliced for name in names))
    too_wide = len(slices) > 1 and max(map(len, sliced)) > FEW_COLUMNS
    return {"systems": systems, "slices": slices, "slice": slices[0] if too_wide else ""}


def _best(comparison: Comparison, options: Options) -> list[str]:
    """Of the systems that are not the user's. One that could not be bold comes after all that could."""
    metric = options.headline(comparison.run, comparison.corpus)
    merit = MERIT.get(comparison.run.manifest.metrics[metric].best, MERIT["high"])
    contenders = comparison.contenders(metric)

    def rank(system: str) -> tuple[bool, float]:
        mean = comparison.mean(system, metric)
        return system in contenders, -math.inf if math.isnan(mean) else merit(mean)

    others = [system for system, row in comparison.rows.items() if row.shipped]
    return sorted(others, key=rank, reverse=True)[:BEST]
