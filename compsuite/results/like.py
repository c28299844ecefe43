"""Matching the `like=` budgets of several runs by their lengths, and not by their files' names."""

import warnings
from collections.abc import Collection, Sequence
from itertools import count

import pandas as pd

from compsuite.results.run import Results


def with_like_budgets_matched(runs: Sequence[Results], wanted: Collection[str] = ()) -> list[Results]:
    """Give budgets of equal lengths one name: a `wanted` one, or else the first.

    A budget that shares only its name with an earlier one gets a number after it.
    """
    known = {
        (corpus, budget): lengths
        for run in reversed(runs)
        for corpus, record in run.manifest.corpora.items()
        for budget, lengths in record.lengths.items()
        if budget in wanted
    }
    matched = []
    for run in runs:
        names: dict[tuple[str, str], str] = {}
        for corpus, budget in dict.fromkeys(row.key[:2] for row in run.manifest.rows):
            if not (own := run.manifest.corpora[corpus].lengths.get(budget)):
                continue
            # A run with a limit has only the first of the lengths.
            same = [
                name
                for (of, name), lengths in known.items()
                if of == corpus
                and all(a == b for a, b in zip(own.split(), lengths.split()))
                and not any(key[0] == corpus and taken == name for key, taken in names.items())
            ]
            new = (budget if n == 1 else f"{budget} ({n})" for n in count(1))
            name = budget if budget in same else next(iter(same), None)
            names[corpus, budget] = name or next(each for each in new if (corpus, each) not in known)
            if not name and names[corpus, budget] != budget:
                warnings.warn(
                    f"{budget} has other lengths in another run, so some rows stand under {names[corpus, budget]}; "
                    "to compare them, make all runs from the file as it is now, and give --repair to all or none",
                    stacklevel=1,
                )
            known.setdefault((corpus, names[corpus, budget]), own)
        matched.append(run if all(key[1] == name for key, name in names.items()) else _renamed(run, names))
    return matched


def _renamed(run: Results, names: dict[tuple[str, str], str]) -> Results:
    def rename(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(budget=[names.get(key, key[1]) for key in zip(frame["corpus"], frame["budget"])])

    rows = [row.but(budget=names.get(row.key[:2], row.budget)) for row in run.manifest.rows]
    corpora = {
        corpus: record.but(
            lengths={new: record.lengths[old] for (of, old), new in names.items() if of == corpus}
        )
        for corpus, record in run.manifest.corpora.items()
    }
    return run.changed(rename, rows=rows, corpora=corpora)
