"""The tables of contests between back ends: one across methods, and each method's proofs, agreement and times."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from compsuite.core.compressor import DEFAULT_TIMEOUT, FAILURES, STATUSES
from compsuite.core.merit import Best
from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import Contest, contests
from compsuite.reports.tables.columns import to_significant_digits
from compsuite.reports.tables.notes import all_notes, signature
from compsuite.reports.tables.scores import mark_best, ranked
from compsuite.reports.tables.table import Cell, Column, Row, Table
from compsuite.results.claims import REFUTED

SHIFT = 0.01
_NAMED = 5
_METHOD = Column("method", "method")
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
    """The table of back ends across methods, and then one for each method."""
    own = [_backend_table(comparison, contest) for contest in contests(comparison)]
    return [_across_methods(comparison, own), *own] if own else []


def _across_methods(comparison: Comparison, tables: Sequence[Table]) -> Table:
    """A table with a row for each back end, whose figures come from the methods' own tables."""
    rows: dict[str, Row] = {}
    for row in (row for table in tables for row in table.rows):
        method, by_name = row[_METHOD].text, {column.name: column for column in row.cells}
        cells = {
            Column(f"{name}:{method}", label, method, method, best=by_name[name].best): row[by_name[name]]
            for name, label in (("proved", "proved, %"), ("shifted_seconds", "seconds"), ("gap", "gap, %"))
        }
        if row.label in rows:
            rows[row.label] = Row(row.label, rows[row.label].cells | cells)
        else:
            rows[row.label] = Row(row.label, cells, system=row.system)
    return replace(
        tables[0],
        name="solvers",
        title=f"{comparison.title}: back ends",
        columns=list(dict.fromkeys(column for row in rows.values() for column in row.cells)),
        rows=list(rows.values()),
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
    cells = {}
    for name, flags in counts.items():
        best: Best = "high" if name in ("optimal", "agree", "fastest") else "low"
        column = Column(name.replace(" ", "_"), name, "sentences", "counts", best=best)
        cells[column] = {str(system): Cell(str(n), n) for system, n in flags.sum().items()}
    for name, label in (("gap", "gap, %"), ("bound_gap", "bound, %"), ("nodes", "nodes")):
        means = contest.field(name).astype(float).mean()
        cells[Column(name, label, "mean", "means", best="low")] = _figures(means)
    integral = Column("primal_integral", "integral", "mean", "means", best="low")
    cells[integral] = _figures(contest.primal_integrals(limit))
    proofs = counts["optimal"].sum()[~counts[REFUTED].any()]
    for name, times in _times(contest.seconds.mask(status.isin([*FAILURES, REFUTED]), limit)):
        figures = _figures(times)
        ranking = [
            each for each in ranked(figures, "low", contest.backends) if proofs.get(each) == proofs.max()
        ]
        cells[Column(f"{name}_seconds", name, "seconds", "times", best="low")] = mark_best(
            figures, "low", ranking
        )
    cells[Column("proved", "", best="high")] = _figures(100 * counts["optimal"].mean())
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
        [*_refutations(contest), _LEGEND, _hardware(comparison), *all_notes(comparison)],
        signature(comparison, ["seconds"]),
        bold="The best time",
    )


def _hardware(comparison: Comparison) -> str:
    hardware = ", ".join(f"{key} {value}" for key, value in (comparison.run.manifest.hardware or {}).items())
    return f"Timed on: {hardware or 'different hardware'}."


def _figures(values: pd.Series) -> dict[str, Cell]:
    return {str(system): Cell(to_significant_digits(value), value) for system, value in values.items()}


def _times(seconds: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    yield "shifted", np.exp(np.log(seconds + SHIFT).mean(skipna=False)) - SHIFT
    yield from ((name, seconds.agg(name, skipna=False)) for name in ("median", "mean", "max"))


def _refutations(contest: Contest) -> Iterator[str]:
    for system, backend in contest.backends.items():
        if ids := list(contest.outputs.index[contest.statuses[system] == REFUTED]):
            more = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
            yield f"Refuted: what {backend} claimed of the sentence(s) {', '.join(ids[:_NAMED])}{more}."
