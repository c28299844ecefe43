"""Score the stored baselines with the model metrics, into docs/tables/meaning.csv, which the results page reads.

    python -m release.stored_meaning [--sentences 100]

It takes each system's first seed on sentences spread evenly over the test set: `nw` at `gold`, and `google` at `free`.
It needs the transformers extra. A figure is kept if its outputs and its model's signature are unchanged: to score
everything again, delete the table.
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

import compsuite
from compsuite import Example
from compsuite.core.answer import Answer
from compsuite.metrics.definitions import Metric
from compsuite.metrics.scorer import Scorer
from compsuite.metrics.selection import open_metrics
from release import results_page
from release.results_page import MEANING, first_outputs, outputs_key

METRICS = ["entailment", "fluency", "bertscore"]
CELLS = {"nw": "gold", "google": "free"}
COLUMNS = ["corpus", "budget", "system", "sentences", *METRICS, "outputs", "models"]
CsvRow = dict[Any, Any]
Masks = list[Sequence[int]]


def still_true(labels: dict[str, CsvRow], metric: str, model: str) -> dict[str, float]:
    """The table's figures of this metric, in the rows that have these labels and were scored by this model."""
    table = pd.read_csv(MEANING, dtype={"outputs": str}).to_dict("records") if MEANING.exists() else []
    return {
        name: row[metric]
        for name, own in labels.items()
        for row in table
        if own.items() <= row.items() and model in row["models"].split("; ")
    }


def measured(name: str, metric: Metric, examples: list[Example], masks: dict[str, Masks]) -> dict[str, float]:
    """Each system's mean."""
    if not masks:
        return {}
    scorer = Scorer(metrics={name: metric})
    answers = [
        [Answer(e.sentence.output(tuple(map(bool, mask)))) for e, mask in zip(examples, own)]
        for own in masks.values()
    ]
    means = scorer.score_corpus(examples, answers).mean(axis=(1, 2))
    assert not scorer.problems, scorer.problems
    return dict(zip(masks, means))


def rows(corpus: str, count: int, metrics: dict[str, Metric]) -> Iterator[CsvRow]:
    everything, outputs = compsuite.load_corpus(corpus), first_outputs(corpus, CELLS[corpus])
    places = np.linspace(0, len(everything) - 1, count).round().astype(int).tolist()
    examples = [everything[place] for place in places]
    masks: dict[str, Masks] = {name: [own[place] for place in places] for name, own in outputs.items()}
    masks["the reference"] = [example.references[0] for example in examples]
    labels = {
        name: {"corpus": corpus, "budget": CELLS[corpus], "system": name, "sentences": count}
        | {"outputs": outputs_key(outputs.get(name, []))}
        for name in masks
    }
    figures: dict[str, CsvRow] = {system: {} for system in labels}
    for name, metric in metrics.items():
        kept = still_true(labels, name, str(metric.model))
        fresh = measured(name, metric, examples, {s: own for s, own in masks.items() if s not in kept})
        for system, mean in (kept | fresh).items():
            figures[system][name] = mean
    models = "; ".join(str(metric.model) for metric in metrics.values())
    for system, row in labels.items():
        yield row | figures[system] | {"models": models}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=100)
    count, opened = options.parse_args().sentences, open_metrics(METRICS)
    found = [row for corpus in CELLS for row in rows(corpus, count, {name: opened[name] for name in METRICS})]
    pd.DataFrame(found, columns=COLUMNS).round(4).to_csv(MEANING, index=False, lineterminator="\n")
    results_page.main()


if __name__ == "__main__":
    main()
