"""From the names that a user gives to the rows that they mean. A name that fits two rows is refused."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.tables.published import published_names
from compsuite.results.manifest import RowRecord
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


def with_winners(run: Results, names: Collection[str]) -> Results:
    """The run with a row `NAME (tuned)` for each tuned system that is named bare."""
    pairs: dict[tuple[str, str, str], tuple[RowRecord, RowRecord]] = {}
    for row in (row for row in run.manifest.rows if row.tuned_by and not row.alias):
        bare = row.but(alias=row.name.partition(":")[0], qualifier=_TUNED)
        if {bare.title, bare.system} & set(names) and pairs.setdefault(bare.key, (row, bare))[0] != row:
            raise CompsuiteError(
                f"the name {bare.alias!r} fits 2 rows; write {pairs[bare.key][0].system!r} or {row.system!r}"
            )
    # A winner that has no options would have the same name as its copy.
    doubled = [row for row, bare in pairs.values() if row.name == bare.alias]
    parts = (run.only([row]).relabelled([bare]) for row, bare in pairs.values())
    return reduce(join, parts, run.only([row for row in run.manifest.rows if row not in doubled]))


def labelled(run: Results, labels: Mapping[str, str]) -> Results:
    """Only the named rows, each under its label. Rows with one label are told apart by their training."""
    run = with_winners(run, labels)
    by_system = {resolve(name, run): label for name, label in labels.items()}
    if published := by_system.keys() - run.manifest.systems:
        raise CompsuiteError(f"{min(published)} has no outputs; name only systems of the runs here")
    run, uses = only_systems(run, list(by_system), None), Counter(by_system.values())
    rows = [
        row.but(alias=label, qualifier="", variant=row.variant if uses[label] > 1 else "")
        for row in run.manifest.rows
        for label in [by_system[row.system]]
    ]
    if len({row.key for row in rows}) < len(rows):
        raise CompsuiteError(f"two systems have the label {uses.most_common(1)[0][0]!r}; change one")
    return run.relabelled(rows)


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
