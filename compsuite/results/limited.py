"""Runs with `--limit` beside longer ones: all are cut to the sentences that they share."""

from collections.abc import Sequence
from dataclasses import replace

from compsuite.reports.comparison import split_of
from compsuite.results.run import Run

_FRAMES = ("sentences", "outputs", "scores", "attention")


def on_common_sentences(runs: Sequence[Run]) -> list[Run]:
    """A run whose first sentences are not those of the shortest is left as it is, and will not merge."""
    runs = list(runs)
    for corpus in dict.fromkeys(corpus for run in runs for corpus in run.manifest["corpora"]):
        places = [place for place, run in enumerate(runs) if corpus in run.manifest["corpora"]]
        shortest = min(
            (runs[place] for place in places), key=lambda run: run.manifest["corpora"][corpus]["sentences"]
        )
        for place in places:
            runs[place] = _cut(runs[place], shortest, corpus)
    return runs


def _cut(run: Run, shortest: Run, corpus: str) -> Run:
    record, short = (each.manifest["corpora"][corpus] for each in (run, shortest))
    count = short["sentences"]
    if count == record["sentences"] or short["split"] != f"{split_of(record)}, first {count}":
        return run
    ours, theirs = (
        each.sentences[each.sentences["corpus"] == corpus][["id", "words", "references"]].head(count)
        for each in (run, shortest)
    )
    if ours.to_numpy().tolist() != theirs.to_numpy().tolist():
        return run
    frames = {name: getattr(run, name) for name in _FRAMES}
    frames = {name: f[(f["corpus"] != corpus) | f["id"].isin(ours["id"])] for name, f in frames.items()}
    hashes = {name: key for name, key in short["hashes"].items() if name in ("test", "scored dev")}
    note = f"Every figure is for the first {count:,} of {record['sentences']:,} sentences, which all the runs have."
    cut = {"split": short["split"], "sentences": count, "hashes": record["hashes"] | hashes}
    corpora = run.manifest["corpora"] | {corpus: record | cut | {"notes": [*record["notes"], note]}}
    return replace(run, manifest=run.manifest | {"corpora": corpora}, **frames)
