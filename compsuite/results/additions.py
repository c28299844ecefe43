"""`score --out` into a run of the same corpus adds to it."""

import sys
from dataclasses import replace
from pathlib import Path

from compsuite.core.errors import CompsuiteError
from compsuite.reports.comparison import scored_hash
from compsuite.results.merge import merge
from compsuite.results.run import Run

_FRAMES = ("sentences", "outputs", "scores", "attention")


def added_to(folder: Path, new: Run) -> Run:
    """The folder's run with the new systems. Those that `score` put there under the same name and budget go."""
    try:
        old = Run.load(folder)
    except CompsuiteError:  # there is no run, or only a damaged one
        return new
    [(label, record)], [budget] = new.manifest["corpora"].items(), new.manifest["experiment"]["budgets"]
    same = [name for name, own in old.manifest["corpora"].items() if scored_hash(own) == scored_hash(record)]
    if same and label not in same:  # the same file, by another path
        new, label = _relabelled(new, same[0]), same[0]
    if label not in old.manifest["corpora"]:
        return new
    for name in new.manifest["systems"].keys() & old.manifest["systems"].keys():
        is_stored = any(source["system"] == name for source in old.manifest.get("stored", []))
        if is_stored or old.manifest["systems"][name]["threads"] is not None:
            raise CompsuiteError(
                f"{folder} already has a system {name!r} that `score` did not make; rename yours"
            )
        print(
            f"{name} was scored into {folder} before; its outputs at {budget} are now these", file=sys.stderr
        )
    kept = {}
    for name in _FRAMES[1:]:
        rows = getattr(old, name)
        kept[name] = rows[
            ~(
                (rows["corpus"] == label)
                & (rows["budget"] == budget)
                & rows["system"].isin(list(new.manifest["systems"]))
            )
        ]
    if kept["scores"].empty:
        return new
    if not same:
        theirs = old.manifest["corpora"][label]
        raise CompsuiteError(
            f"{folder} holds a run on other sentences of {label} ({theirs['split']}: {theirs['sentences']:,}, against "
            f"{record['split']}: {record['sentences']:,}); score the same ones, or choose another --out"
        )
    whole = merge([replace(old, **kept), new])
    whole.manifest |= {
        "experiment": old.manifest["experiment"] | {"systems": list(whole.manifest["systems"])},
        "inputs": sorted({*old.manifest.get("inputs", []), *new.manifest["inputs"]}),
        "partial_inputs": old.manifest.get("partial_inputs") or "inputs" not in old.manifest,
    }
    return replace(whole, tuning=old.tuning)


def _relabelled(run: Run, label: str) -> Run:
    [record] = run.manifest["corpora"].values()
    frames = {name: getattr(run, name).assign(corpus=label) for name in _FRAMES}
    return replace(
        run, manifest=run.manifest | {"corpora": {label: record | {"train_corpus": label}}}, **frames
    )
