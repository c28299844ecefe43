"""A run with only some of its systems, in the order in which they were asked for."""

from collections.abc import Sequence
from dataclasses import replace

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.tables.published import published_names
from compsuite.results.run import Run


def only_systems(run: Run, names: Sequence[str], baseline: str | None) -> Run:
    """A name is that of one of the run's systems, or else of a published row."""
    known = run.manifest["systems"]
    for name in names:
        if name not in known and name not in published_names():
            raise unknown("system", name, [*known, *published_names()])
    if not (systems := {name: known[name] for name in names if name in known}):
        raise CompsuiteError("the rows are all published figures; name a system of the runs too")
    if baseline in published_names() and baseline not in known:
        raise CompsuiteError(
            f"{baseline} is a published figure, which cannot be tested against; choose a system"
        )
    if baseline in known and baseline not in systems:
        raise CompsuiteError(f"the baseline {baseline} is not among the rows; add it to them")
    frames = {name: getattr(run, name) for name in ("outputs", "scores", "attention")}
    frames = {name: frame[frame["system"].isin(list(systems))] for name, frame in frames.items()}
    stored = [source for source in run.manifest.get("stored", []) if source["system"] in systems]
    return replace(
        run, manifest=run.manifest | {"systems": systems, "stored": stored, "chosen": names}, **frames
    )
