"""Score the rows on the headline corpora for fluency, into docs/tables/fluency.csv, which the results page reads.

    python -m benchmarks.stored_fluency [--sentences 100]

It takes sentences spread evenly over each test set, and needs the transformers extra.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import compsuite
from benchmarks import results_page
from benchmarks.results_page import FLUENCY, HEADLINES, REFERENCE, first_texts, outputs_key
from compsuite.core.answer import Answer
from compsuite.metrics.scorer import Scorer
from compsuite.metrics.selection import open_metrics
from compsuite.tokens.outputs import resolve


def rows(corpus: str, count: int, scorer: Scorer) -> Iterator[dict[str, Any]]:
    examples = compsuite.load_corpus(corpus)
    places = np.linspace(0, len(examples) - 1, count).round().astype(int).tolist()
    texts = {(b, name): own for b in HEADLINES[corpus] for name, own in first_texts(corpus, b).items()}
    answers = [[Answer(resolve(own[at], examples[at].sentence)) for at in places] for own in texts.values()]
    answers.append([Answer(examples[at].targets[0]) for at in places])
    values = scorer.score_corpus([examples[at] for at in places], answers)[..., 0]
    assert not scorer.problems, scorer.problems
    texts["", REFERENCE] = []
    for ((budget, system), own), scores in zip(texts.items(), values, strict=True):
        row = {"corpus": corpus, "budget": budget, "system": system, "sentences": count}
        row |= {"fluency": scores.mean(), "error": scores.std(ddof=1) / count**0.5}
        yield row | {"outputs": outputs_key(own), "model": scorer.metrics["fluency"].model}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=100)
    count, scorer = (
        options.parse_args().sentences,
        Scorer(metrics={"fluency": open_metrics(["fluency"])["fluency"]}),
    )
    found = [row for corpus in HEADLINES for row in rows(corpus, count, scorer)]
    pd.DataFrame(found).round(4).to_csv(FLUENCY, index=False, lineterminator="\n")
    results_page.main()


if __name__ == "__main__":
    main()
