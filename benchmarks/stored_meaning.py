"""Score the stored baselines with the model metrics, into docs/tables/meaning.csv, which the results page reads.

    python -m benchmarks.stored_meaning [--sentences 100]

It takes each system's first seed on sentences spread evenly over the test set: `nw` at `gold`, and `google` at `free`.
It needs the transformers extra. Scores are cached, so after a change to the store only new outputs take time.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import compsuite
from benchmarks import results_page
from benchmarks.results_page import MEANING, first_outputs, outputs_key
from compsuite.metrics.choosing import open_metrics
from compsuite.metrics.definitions import Metric
from compsuite.metrics.scorer import Scorer
from compsuite.reports import statistics

METRICS = ["entailment", "fluency", "bertscore"]
CELLS = {"nw": "gold", "google": "free"}
WITHOUT_CONSTRAINTS = {
    "clarke-lapata": "clarke-lapata:constraints=false",
    "mcdonald:constraints=true": "mcdonald",
}


def rows(corpus: str, count: int, metrics: dict[str, Metric]) -> Iterator[dict[str, Any]]:
    examples, outputs = compsuite.load_corpus(corpus), first_outputs(corpus, CELLS[corpus])
    places = np.linspace(0, len(examples) - 1, count).round().astype(int).tolist()
    masks = {name: [own[place] for place in places] for name, own in outputs.items()}
    masks["the reference"] = [examples[place].references[0] for place in places]
    scorer = Scorer(metrics=metrics | {"seconds": open_metrics()["seconds"]})
    answers = [[((), tuple(map(bool, mask)), None) for mask in own] for own in masks.values()]
    scores = dict(
        zip(masks, scorer.score_corpus([examples[place] for place in places], answers)[..., : len(METRICS)])
    )
    assert not scorer.problems, scorer.problems
    for name, own in scores.items():
        row = {"corpus": corpus, "budget": CELLS[corpus], "system": name, "sentences": count}
        row |= dict(zip(METRICS, own.mean(0))) | {"outputs": outputs_key(outputs.get(name, []))}
        if (rival := WITHOUT_CONSTRAINTS.get(name)) in scores:
            ours, theirs = (statistics.Sample(each, np.ones_like(each)) for each in (own, scores[rival]))
            row |= {"against": rival} | dict(
                zip((f"{m}:p" for m in METRICS), statistics.randomisation_test(ours, theirs, 10_000))
            )
        yield row | {"models": "; ".join(str(metric.model) for metric in metrics.values())}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=100)
    count, opened = options.parse_args().sentences, open_metrics(METRICS)
    found = [row for corpus in CELLS for row in rows(corpus, count, {name: opened[name] for name in METRICS})]
    pd.DataFrame(found).round(4).to_csv(MEANING, index=False, lineterminator="\n")
    results_page.main()


if __name__ == "__main__":
    main()
