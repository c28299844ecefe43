"""Outputs as raters see them, and the sample of them that is rated."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from compsuite.core.cache import digest
from compsuite.reports.comparison import Comparison
from compsuite.results.run import Results
from compsuite.results.summary import KEYS

_NO_WORDS = "(no words)"


def reference_label(run: Results) -> str:
    """What ratings call the first reference of each sentence."""
    return "the reference" if any(row.name == "reference" for row in run.manifest.rows) else "reference"


def seeds_of(comparison: Comparison, system: str) -> list[int]:
    return sorted(map(int, comparison.scores["seed"][comparison.scores["system"] == system].unique())) or [0]


def items(comparison: Comparison, system: str, seed: int, ids: Sequence[str]) -> pd.DataFrame:
    """One run's `source` and `output` for each id, or the reference's, and its `item`: a code for that pair of texts.

    All are spaced alike, and have no capitals if their source has none, since either would give the reference away.
    """
    sentences = comparison.sentences.set_index("id").loc[list(ids)]
    if system in comparison.rows:
        outputs = comparison.outputs
        own = (
            outputs[(outputs["system"] == system) & (outputs["seed"] == seed)].set_index("id").loc[list(ids)]
        )
        texts = [
            " ".join(compress(words, keep)) if isinstance(keep, list) else text
            for words, keep, text in zip(sentences["words"], own["keep"], own["text"])
        ]
    else:
        texts = [each[0] for each in sentences["reference_texts"]]
    rows = []
    for id, source, text in zip(ids, map(" ".join, sentences["words"]), texts):
        output = (text.lower() if source.islower() else text) or _NO_WORDS
        # The letter keeps a spreadsheet from reading the code as a number.
        item = "x" + digest(source, output)[:12]
        rows.append((item, comparison.corpus, comparison.budget, system, seed, id, source, output))
    return pd.DataFrame(rows, columns=["item", *KEYS, "source", "output"])


def sample(compared: Sequence[Comparison], size: int, seed: int) -> pd.DataFrame:
    """The items of each system's first seed and of the reference, for `size` sentences of each corpus."""
    parts = []
    for comparison in compared:
        places = np.random.default_rng(seed).permutation(len(comparison.sentences))[:size]
        ids = list(comparison.sentences["id"].iloc[np.sort(places)])
        for system in [*comparison.systems, reference_label(comparison.run)]:
            parts.append(items(comparison, system, seeds_of(comparison, system)[0], ids))
    return pd.concat(parts, ignore_index=True)


def shuffled(sampled: pd.DataFrame, seed: int, rater: int) -> pd.DataFrame:
    """Each item once, in one rater's order, which depends on the texts alone and never on their systems.

    A source's outputs stay together, so that it is read once, and a sheet that is left half done has whole sentences.
    """
    random = np.random.default_rng([seed, rater])
    distinct = sampled[["item", "source", "output"]].drop_duplicates("item").sort_values("item")
    distinct = distinct.iloc[random.permutation(len(distinct))]
    numbers, sources = pd.factorize(distinct["source"], sort=True)
    return distinct.iloc[np.argsort(random.permutation(len(sources))[numbers], kind="stable")]
