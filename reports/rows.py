"""From the names that a user gives to the rows that they mean. A name that fits two rows is refused."""

from collections.abc import Collection, Sequence
from functools import reduce

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.tables.published import published_names
from compsuite.results.manifest import Row
from compsuite.results.merge import join
from compsuite.results.run import Results

_TUNED = "tuned"


def resolve(name: str, run: Results, kind: str = "system") -> str:
    """A system's label, or `NAME (published)`. Any name may be followed by its origin, as in `lead (stored)`."""
    rows, papers = run.manifest.rows, published_names()
    fits = [
        row.system
        for row in rows
        if name in (row.system, row.title)
        or (name == f"{row.title} ({row.origin})" and row.qualifier != _TUNED)
    ]
    fits = fits or [row.system for row in rows if row.tuned_by and row.name.partition(":")[0] == name]
    if paper := papers.get(name) or papers.get(f"{name} (published)"):
        if kind == "baseline" and not fits:
            raise CompsuiteError(
                f"{name} is a published figure, which cannot be tested against; choose a system"
            )
        if kind != "baseline" and (not fits or run.manifest.corpora.keys() & paper["corpora"]):
            fits.append(name if name in papers else f"{name} (published)")
    if not fits:
        published = [each.removesuffix(" (published)") for each in papers if kind != "baseline"]
        raise unknown(kind, name, [*run.manifest.systems, *published])
    if len(labels := list(dict.fromkeys(fits))) > 1:
        origins = {row.system: f"{row.title} ({row.origin})" for row in rows if not row.qualifier}
        ways = " or ".join(repr(origins.get(label, label)) for label in labels)
        raise CompsuiteError(f"the name {name!r} fits {len(labels)} rows; write {ways}")
    return labels[0]


def only_systems(run: Results, labels: Sequence[str], baseline: str | None) -> Results:
    """The run with the rows that `resolve` gave, in their order."""
    if not (rows := [row for label in labels for row in run.manifest.rows if row.system == label]):
        raise CompsuiteError("the rows are all published figures; name a system of the runs too")
    if baseline is not None and baseline not in labels:
        raise CompsuiteError(f"the baseline {baseline} is not among the rows; add it to them")
    return run.only(rows)


def with_winners(run: Results, names: Collection[str]) -> tuple[Results, list[str]]:
    """The run with a row `NAME (tuned)` for each tuned system that is named bare, and sentences on its winners."""
    winners: dict[tuple[str, str, str], Row] = {}
    for row in (row for row in run.manifest.rows if row.tuned_by):
        bare = row.but(name=row.name.partition(":")[0], qualifier=_TUNED, tuned_by=None)
        if {bare.title, bare.system} & set(names) and winners.setdefault(bare.key, row) != row:
            raise CompsuiteError(
                f"the name {bare.name!r} fits 2 rows; write {winners[bare.key].system!r} or {row.system!r}"
            )
    parts, notes = [], []
    for (corpus, budget, _), row in winners.items():
        bare = row.but(name=row.name.partition(":")[0], qualifier=_TUNED)
        parts.append(run.only([row]).relabelled([bare]))
        notes.append(
            f"On {corpus} at {budget}, {bare.title} is {row.title}, chosen on dev by {row.tuned_by}."
        )
    # A winner that has no options would have the same name as its copy.
    run = run.only([row for row in run.manifest.rows if ":" in row.name or row not in winners.values()])
    return reduce(join, parts, run), notes


def trained_on(run: Results, train: str | None) -> Results:
    """For a layout's column: of a system's trainings only that on this corpus or size, and under its plain name."""
    if train is None:
        return run
    known = {row.key: {row.variant, row.training.data * (not row.training.size)} for row in run.manifest.rows}
    if not any(train in names for names in known.values()):
        raise unknown("training", train, sorted(set().union(*known.values()) - {""}))
    rows = [
        row for row in run.manifest.rows if train in known[row.key] or not (row.variant or row.training.hash)
    ]
    return run.only(rows).relabelled([row.but(variant="") for row in rows])
