"""Runs with `--limit` beside longer ones: all are cut to the sentences that they share."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.results.run import Results


def on_common_sentences(runs: Sequence[Results]) -> list[Results]:
    """Cut each run to the sentences of the shortest. One that begins with others is left, and will not merge."""
    runs = list(runs)
    for corpus in dict.fromkeys(corpus for run in runs for corpus in run.manifest.corpora):
        holders = [run for run in runs if corpus in run.manifest.corpora]
        shortest = min(holders, key=lambda run: run.manifest.corpora[corpus].sentences)
        runs = [_cut(run, shortest, corpus) if run in holders else run for run in runs]
    return runs


def _cut(run: Results, shortest: Results, corpus: str) -> Results:
    record, short = run.manifest.corpora[corpus], shortest.manifest.corpora[corpus]
    count = short.sentences
    if count == record.sentences or not short.limited or short.split != record.split:
        return run
    if any(BudgetRule.parse(row.budget).is_mean for row in run.manifest.rows if row.corpus == corpus):
        raise CompsuiteError(
            f"a run has only the first {count:,} sentences of {corpus}, and a mean budget's lengths depend on all of "
            "them; give every run the same --limit, or use the budget gold"
        )
    ours, theirs = (
        each.sentences[each.sentences["corpus"] == corpus][["id", "words", "reference_texts"]].head(count)
        for each in (run, shortest)
    )
    if ours.to_numpy().tolist() != theirs.to_numpy().tolist():
        return run

    def shared(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[(frame["corpus"] != corpus) | frame["id"].isin(ours["id"])]

    note = (
        f"Every figure is for the first {count:,} of {record.sentences:,} sentences, which all the runs have."
    )
    cut = record.but(limited=True, sentences=count, hash=short.hash).noting(note)
    return replace(
        run.changed(shared, corpora=run.manifest.corpora | {corpus: cut}), sentences=shared(run.sentences)
    )
