"""The tables of contests between back ends: one across methods, and each method's proofs, agreement and times."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from compsuite.core.compressor import DEFAULT_TIMEOUT, FAILURES, STATUSES
from compsuite.core.merit import Best
from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import Contest, contests
from compsuite.reports.tables.layouts import significant
from compsuite.reports.tables.scores import mark_best, ranked
from compsuite.reports.tables.table import Cell, Column, Row, Table
from compsuite.results.claims import REFUTED

SHIFT = 0.01
_NAMED = 5
_METHOD = Column("method", "method")
_MORE_IS_BETTER: dict[str, Best] = dict.fromkeys(["optimal", "agree", "fastest", "proved"], "high")
_GAP = (
    "gap: the mean of d / (d + |best|), where d is the distance from the best objective that any back end found, "
    "and 100% with no solution."
)
_SHIFTED = (
    f"the geometric mean, shifted by {SHIFT} s. "
    "The best time is marked among the back ends with no refuted claim and the most proofs."
)
_LEGEND = (
    "optimal: proved so. feasible: stopped early. heuristic: found with no bound. "
    "unsolved: gave up with no solution. refuted: a solution of "
    "the same problem shows that its optimal, infeasible or bound is false. agree: the objective is within "
    "one part in a million of the best that any found. handed on: solved by another back end. fastest: "
    f"proved optimal first. {_GAP} bound: the same for its bound, and 100% with none. "
    "integral: the primal integral, which is the area under the gap up to the time limit, in seconds. "
    f"shifted: {_SHIFTED}"
)


def backend_tables(comparison: Comparison) -> list[Table]:
    """The table across methods, and then one for each."""
    own = [_backend_table(comparison, contest) for contest in contests(comparison)]
    return [_across_methods(comparison, own), *own] if own else []


def _across_methods(comparison: Comparison, tables: Sequence[Table]) -> Table:
    """A row for each back end. Its figures are those of the methods' own tables."""
    rows: dict[str, dict[Column, Cell]] = defaultdict(dict)
    systems = defaultdict(list)
    for row in (row for table in tables for row in table.rows):
        systems[row.label].append(row.system)
        method, cells = row[_METHOD].text, {column.name: cell for column, cell in row.cells.items()}
        for name, label in (("proved", "proved, %"), ("shifted_seconds", "seconds"), ("gap", "gap, %")):
            rows[row.label][
                Column(f"{name}:{method}", label, method, method, best=_MORE_IS_BETTER.get(name, "low"))
            ] = cells[name]
    return replace(
        tables[0],
        name="solvers",
        title=f"{comparison.title}: back ends",
        columns=list(dict.fromkeys(column for cells in rows.values() for column in cells)),
        rows=[
            Row(name, cells, system="" if systems[name][1:] else systems[name][0])
            for name, cells in rows.items()
        ],
        notes=[
            f"proved: the share of sentences proved optimal. {_GAP} seconds: {_SHIFTED}",
            _hardware(comparison),
        ],
    )


def curve_tables(comparison: Comparison) -> Iterator[Table]:
    """The points of the plots `profile` and `anytime`, for CSV."""
    for contest in contests(comparison):
        curves = {
            ("profile", "ratio", "proved"): {system: contest.profile(system) for system in contest.backends},
            ("anytime", "seconds", "gap"): dict(contest.gaps_in_time.items()),
        }
        for (name, *axes), lines in curves.items():
            columns = [_METHOD, *(Column(axis, axis) for axis in axes)]
            rows = [
                Row(
                    contest.backends[str(system)],
                    dict(zip(columns, [Cell(contest.method), *(Cell(f"{v:.6g}", v) for v in point)])),
                )
                for system, line in lines.items()
                for point in line.items()
            ]
            yield Table(name, comparison.corpus, comparison.budget, "", "", columns, rows)


def _backend_table(comparison: Comparison, contest: Contest) -> Table:
    status, solvers = contest.statuses, contest.field("backend")
    limit = comparison.run.manifest.timeout or DEFAULT_TIMEOUT
    counts = {name: status == name for name in (*STATUSES, REFUTED)} | {
        "failed": contest.field("status").isin(FAILURES),
        "agree": contest.field("gap") == 0,
        "handed on": pd.DataFrame(
            {
                system: solvers[system].notna() & (solvers[system] != asked.partition(":")[0])
                for system, asked in contest.backends.items()
            }
        ),
        "fastest": contest.ratios == 1,
    }
    cells = {
        Column(name.replace(" ", "_"), name, "sentences", "counts", best=_MORE_IS_BETTER.get(name, "low")): {
            system: Cell(str(n), n) for system, n in flags.sum().items()
        }
        for name, flags in counts.items()
    }
    for name, label in (("gap", "gap, %"), ("bound_gap", "bound, %"), ("nodes", "nodes")):
        cells[Column(name, label, "mean", "means", best="low")] = _figures(
            contest.field(name).astype(float).mean()
        )
    integral = Column("primal_integral", "integral", "mean", "means", best="low")
    cells[integral] = _figures(contest.primal_integrals(limit))
    proofs = counts["optimal"].sum()[~counts[REFUTED].any()]
    for name, times in _times(contest.seconds.mask(status.isin([*FAILURES, REFUTED]), limit)):
        column = Column(f"{name}_seconds", name, "seconds", "times", best="low")
        merits = ranked(figures := _figures(times), "low", contest.backends)
        cells[column] = mark_best(
            figures, {name: merits[name] for name in merits if proofs.get(name) == proofs.max()}
        )
    cells[Column("proved", "")] = _figures(100 * counts["optimal"].mean())
    # CSV has every column.
    hidden = {"failed", *(name for name, flags in counts.items() if not flags.any(axis=None))} - {"optimal"}
    return Table(
        "backends",
        comparison.corpus,
        comparison.budget,
        f"{comparison.title}: back ends of {contest.method}",
        f"Times are of solving alone, with model building, over {len(status):,} sentences. "
        f"A failure or a refuted claim counts as the time limit, {limit:g} s.",
        [column for column in cells if column.label and column.label not in hidden],
        [
            Row(
                backend,
                {_METHOD: Cell(contest.method)} | {column: own[system] for column, own in cells.items()},
                system=system,
            )
            for system, backend in contest.backends.items()
        ],
        [
            *_refutations(contest),
            _LEGEND,
            _hardware(comparison),
            *comparison.notes,
        ],
        comparison.signature(["seconds"]),
        bold="The best time",
    )


def _hardware(comparison: Comparison) -> str:
    hardware = ", ".join(f"{key} {value}" for key, value in (comparison.run.manifest.hardware or {}).items())
    return f"Timed on: {hardware or 'different hardware'}."


def _figures(values: pd.Series) -> dict[str, Cell]:
    return {str(system): Cell(significant(value), value) for system, value in values.items()}


def _times(seconds: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    yield "shifted", np.exp(np.log(seconds + SHIFT).mean(skipna=False)) - SHIFT
    yield from ((name, seconds.agg(name, skipna=False)) for name in ("median", "mean", "max"))


def _refutations(contest: Contest) -> Iterator[str]:
    for system, backend in contest.backends.items():
        if ids := list(contest.outputs.index[contest.statuses[system] == REFUTED]):
            more = f" and {len(ids) - _NAMED:,} more" * (len(ids) > _NAMED)
            yield f"Refuted: what {backend} claimed of the sentence(s) {', '.join(ids[:_NAMED])}{more}."
