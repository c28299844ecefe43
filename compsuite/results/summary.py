"""From per-sentence scores to the means in summary.csv."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

ROW = ["corpus", "budget", "system"]
KEYS = [*ROW, "seed", "id"]
FLAGS = ["failed", "off_budget", "relaxed", "not_deletion"]
REPAIRED = "repaired"
"""A further flag, in runs that were made with --repair."""
COUNTS = ["failed", "off_budget", "relaxed"]
SUMMARY_COLUMNS = [*"corpus slice budget system metric mean sd runs sentences".split(), *COUNTS]
DEEP = 8
LONG = 28


def slices(sentences: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The sentences of each slice. A sentence with no parse is not deep."""
    depths = pd.to_numeric(sentences["depth"])
    return {
        "all": sentences,
        "deep": sentences[depths >= DEEP],
        "long": sentences[sentences["length"] >= LONG],
    }


def _means(figures: Mapping[str, np.ndarray], runs: np.ndarray, metric: str) -> np.ndarray:
    """Each run's mean. One undefined score that has any weight leaves it undefined."""
    with np.errstate(invalid="ignore"):
        means = np.bincount(runs, figures[metric]) / np.bincount(runs)
        if (weights := figures.get(f"{metric}:weight")) is None:
            return means
        totals = np.bincount(runs, np.where(weights > 0, weights, 0))
        pooled = np.bincount(runs, np.where(weights > 0, figures[metric] * weights, 0)) / totals
    return np.where(totals > 0, pooled, means)


def summarise(scores: pd.DataFrame, sentences: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Mean and standard deviation over seeds. A count is of the sentences that any seed flagged."""
    rows, tables = [], scores.groupby(ROW, sort=False).ngroup().to_numpy()
    names = scores[ROW].iloc[np.unique(tables, return_index=True)[1]].to_numpy()
    numbers, ids = pd.factorize(scores["id"])
    seeds, kinds = pd.factorize(scores["seed"], sort=True)
    columns = {name: scores[name].to_numpy(float) for name in scores if name not in KEYS}
    for corpus in dict.fromkeys(names[:, 0]):
        for name, members in slices(sentences[sentences["corpus"] == corpus]).items():
            inside = np.flatnonzero((names[:, 0] == corpus)[tables] & ids.isin(members["id"])[numbers])
            runs, found = pd.factorize(tables[inside] * len(kinds) + seeds[inside], sort=True)
            figures = {key: column[inside] for key, column in columns.items()}
            means = np.array([_means(figures, runs, metric) for metric in metrics]).T
            cases = tables[inside] * len(ids) + numbers[inside]
            counts = [
                np.bincount(np.unique(cases[figures[flag] != 0]) // len(ids), minlength=len(names))
                for flag in COUNTS
            ]
            for table in dict.fromkeys(tables[inside].tolist()) if metrics else ():
                own = means[found // len(kinds) == table]
                spread = own.std(axis=0, ddof=1) if len(own) > 1 else np.full(len(metrics), np.nan)
                rest = len(own), len(members), *(int(each[table]) for each in counts)
                rows += [
                    (corpus, name, *names[table, 1:], *cells, *rest)
                    for cells in zip(metrics, own.mean(axis=0).tolist(), spread.tolist())
                ]
    return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)
