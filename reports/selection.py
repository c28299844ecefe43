"""Choosing a report's rows by the names that a user gives. A name that fits two rows is refused."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.tables.published import published_names
from compsuite.results.manifest import RowRecord
from compsuite.results.merge import join
from compsuite.results.run import Results

_TUNED = "tuned"


def split_origin(name: str) -> tuple[str, str | None]:
    """Split a name as a user types it, such as `lead (stored)` or `lead`, into the bare name and any origin."""
    found = re.fullmatch(r"(.*) \((run|scored|stored|authors|published)\)", name)
    return (found[1], found[2]) if found else (name, None)


def resolve(name: str, run: Results, kind: str = "system") -> str:
    """Return the label of the row that a name means: a system's, or `NAME (published)`."""
    rows, (bare, origin) = run.manifest.rows, split_origin(name)
    fits = [
        row.system
        for row in rows
        if name in (row.system, row.title)
        or ((bare, origin) == (row.title, row.origin) and row.qualifier != _TUNED)
    ]
    fits = fits or [row.system for row in rows if row.tuned_by and row.name.partition(":")[0] == name]
    published = name if origin else f"{name} (published)"
    if paper := published_names().get(published):
        if kind == "baseline" and not fits:
            raise CompsuiteError(
                f"{name} is a published figure, which cannot be tested against; choose a system"
            )
        if kind != "baseline" and (not fits or run.manifest.corpora.keys() & paper["corpora"]):
            fits.append(published)
    if not fits:
        others = [split_origin(each)[0] for each in published_names() if kind != "baseline"]
        raise unknown(kind, name, [*run.manifest.systems, *others])
    if len(labels := list(dict.fromkeys(fits))) > 1:
        origins = {row.system: f"{row.title} ({row.origin})" for row in rows if not row.qualifier}
        ways = " or ".join(repr(origins.get(label, label)) for label in labels)
        raise CompsuiteError(f"the name {name!r} fits {len(labels)} rows; write {ways}")
    return labels[0]


def only_systems(run: Results, labels: Sequence[str], baseline: str | None) -> Results:
    """The run with only the rows of these labels, in their order."""
    if not (rows := [row for label in labels for row in run.manifest.rows if row.system == label]):
        raise CompsuiteError("the rows are all published figures; name a system of the runs too")
    if baseline is not None and baseline not in labels:
        raise CompsuiteError(f"the baseline {baseline} is not among the rows; add it to them")
    return run.only(rows)


def with_tuned_rows(run: Results, names: Collection[str]) -> Results:
    """The run with a row `NAME (tuned)` for each tuned system that is named without its options."""
    pairs: dict[tuple[str, str, str], tuple[RowRecord, RowRecord]] = {}
    for row in (row for row in run.manifest.rows if row.tuned_by and not row.alias):
        bare = row.but(alias=row.name.partition(":")[0], qualifier=_TUNED)
        if {bare.title, bare.system} & set(names) and pairs.setdefault(bare.key, (row, bare))[0] != row:
            raise CompsuiteError(
                f"the name {bare.alias!r} fits 2 rows; write {pairs[bare.key][0].system!r} or {row.system!r}"
            )
    # A tuned system that has no options would have the same name as its copy.
    doubled = [row for row, bare in pairs.values() if row.name == bare.alias]
    parts = (run.only([row]).relabelled([bare]) for row, bare in pairs.values())
    return reduce(join, parts, run.only([row for row in run.manifest.rows if row not in doubled]))


def only_labelled(run: Results, labels: Mapping[str, str]) -> Results:
    """The run with only the named rows, each under its label. Rows with one label are told apart by their training."""
    run = with_tuned_rows(run, labels)
    by_system = {resolve(name, run): label for name, label in labels.items()}
    if published := by_system.keys() - run.manifest.systems:
        raise CompsuiteError(f"{min(published)} has no outputs; name only systems of the runs here")
    run, uses = only_systems(run, list(by_system), None), Counter(by_system.values())
    rows = [row.but(alias=by_system[row.system], qualifier="") for row in run.manifest.rows]
    rows = [row if uses[row.alias] > 1 else row.but(variant="") for row in rows]
    if len({row.key for row in rows}) < len(rows):
        raise CompsuiteError(f"two systems have the label {uses.most_common(1)[0][0]!r}; change one")
    return run.relabelled(rows)


def only_trained_on(run: Results, train: str | None) -> Results:
    """The run with only each system's training on this corpus or size, and under the system's plain name."""
    if train is None:
        return run
    known = {
        row.key: {row.variant, "" if row.training.size else row.training.data} for row in run.manifest.rows
    }
    if not any(train in names for names in known.values()):
        raise unknown("training", train, sorted(set().union(*known.values()) - {""}))
    rows = [
        row for row in run.manifest.rows if train in known[row.key] or not (row.variant or row.training.hash)
    ]
    return run.only(rows).relabelled([row.but(variant="") for row in rows])
