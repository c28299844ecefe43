"""Score the stored baselines with the model metrics, into docs/tables/meaning.csv, which the results page reads.

    python -m benchmarks.stored_meaning [--sentences 100]

It takes each system's first seed on sentences spread evenly over the test set: `nw` at `gold`, and `google` at `free`.
It needs the transformers extra. A row is kept if its outputs and models are unchanged: after a change to a metric's
code, delete the table.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import compsuite
from benchmarks import results_page
from benchmarks.results_page import MEANING, first_outputs, outputs_key
from compsuite.metrics.definitions import Metric
from compsuite.metrics.scorer import Scorer
from compsuite.metrics.selection import open_metrics
from compsuite.reports import statistics

METRICS = ["entailment", "fluency", "bertscore"]
CELLS = {"nw": "gold", "google": "free"}
WITHOUT_CONSTRAINTS = {
    "clarke-lapata": "clarke-lapata:constraints=false",
    "mcdonald:constraints=true": "mcdonald",
}
Row = dict[Any, Any]


def still_true(labels: dict[str, Row]) -> dict[str, Row]:
    """The table's rows that have these labels. Of two systems that are tested against each other, both or neither."""
    table = pd.read_csv(MEANING, dtype={"outputs": str}).to_dict("records") if MEANING.exists() else []
    found = {name: row for name, own in labels.items() for row in table if own.items() <= row.items()}
    stale = labels.keys() - found.keys()
    stale |= {name for pair in WITHOUT_CONSTRAINTS.items() if stale & {*pair} for name in pair}
    return {name: row for name, row in found.items() if name not in stale}


def rows(corpus: str, count: int, metrics: dict[str, Metric]) -> Iterator[Row]:
    examples, outputs = compsuite.load_corpus(corpus), first_outputs(corpus, CELLS[corpus])
    places = np.linspace(0, len(examples) - 1, count).round().astype(int).tolist()
    masks = {name: [own[place] for place in places] for name, own in outputs.items()}
    masks["the reference"] = [examples[place].references[0] for place in places]
    models = "; ".join(str(metric.model) for metric in metrics.values())
    labels = {
        name: {"corpus": corpus, "budget": CELLS[corpus], "system": name, "sentences": count}
        | {"outputs": outputs_key(outputs.get(name, [])), "models": models}
        for name in masks
    }
    kept = still_true(labels)
    answers = {
        name: [((), tuple(map(bool, mask)), None) for mask in own]
        for name, own in masks.items()
        if name not in kept
    }
    scorer = Scorer(metrics=metrics | {"seconds": open_metrics()["seconds"]})
    scores: dict[str, np.ndarray] = {}
    if answers:
        values = scorer.score_corpus([examples[place] for place in places], list(answers.values()))
        scores = dict(zip(answers, values[..., : len(METRICS)]))
    assert not scorer.problems, scorer.problems
    for name, row in labels.items():
        if name in kept:
            yield kept[name]
            continue
        row |= dict(zip(METRICS, scores[name].mean(0)))
        if (rival := WITHOUT_CONSTRAINTS.get(name)) in scores:
            ours, theirs = (
                statistics.Sample(scores[each], np.ones_like(scores[each])) for each in (name, rival)
            )
            row |= {"against": rival} | dict(
                zip((f"{m}:p" for m in METRICS), statistics.randomisation_test(ours, theirs, 10_000))
            )
        yield row


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=100)
    count, opened = options.parse_args().sentences, open_metrics(METRICS)
    found = [row for corpus in CELLS for row in rows(corpus, count, {name: opened[name] for name in METRICS})]
    pd.DataFrame(found).round(4).to_csv(MEANING, index=False, lineterminator="\n")
    results_page.main()


if __name__ == "__main__":
    main()
