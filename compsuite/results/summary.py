"""From per-sentence scores to the means in summary.csv."""

from collections.abc import Sequence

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


def mean_scores(scores: pd.DataFrame, metrics: Sequence[str]) -> np.ndarray:
    """Each metric's mean over these rows. One undefined score that has any weight leaves the mean undefined."""
    means = scores[list(metrics)].to_numpy(float).mean(axis=0)
    for place, metric in enumerate(metrics):
        if f"{metric}:weight" in scores and (weights := scores[f"{metric}:weight"].to_numpy(float)).any():
            means[place] = np.average(
                scores[metric].to_numpy(float)[weights > 0], weights=weights[weights > 0]
            )
    return means


def summarise(scores: pd.DataFrame, sentences: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Mean and standard deviation over seeds. A count is of the sentences that any seed flagged."""
    rows = []
    for corpus, of_corpus in scores.groupby("corpus", sort=False):
        for name, members in slices(sentences[sentences["corpus"] == corpus]).items():
            in_slice = of_corpus[of_corpus["id"].isin(members["id"])]
            for (budget, system), cell in in_slice.groupby(["budget", "system"], sort=False):
                runs = np.array([mean_scores(run, metrics) for _, run in cell.groupby("seed")])
                spread = runs.std(axis=0, ddof=1) if len(runs) > 1 else np.full(len(metrics), np.nan)
                counts = [cell["id"][cell[flag].astype(bool)].nunique() for flag in COUNTS]
                rows += [
                    (corpus, name, budget, system, metric, mean, sd, len(runs), len(members), *counts)
                    for metric, mean, sd in zip(metrics, runs.mean(axis=0), spread)
                ]
    return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)
