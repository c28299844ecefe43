"""Whether each model metric measures what it says, on pairs made from the model-written sentences in `meaning/`.

    python -m benchmarks.metric_checks

It needs the transformers extra, the three default models, and `pip install bert-score`. It exits 1 if a metric does not
fall on average where it should, or if `bertscore` is over 0.01 from the package's.
"""

import random
import re
import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from bert_score import BERTScorer

from benchmarks.faithfulness import pair, read
from compsuite.metrics.selection import open_metrics
from compsuite.neural.pretrained.hub import fetch

SENTENCES = 40
DAMAGE = {
    "a negation dropped": r"\b(?:not|never) ",
    "'only' or 'few' dropped": r"(?i)\b(?:only|few) ",
    "a hedge dropped": r"(?i)\b(?:allegedly|reportedly|apparently|maybe|almost|nearly|up to|suspected) ",
    "a condition dropped": r"(?i)^(?:if|unless) [^,]*, |,? (?:if|unless) [^.]*",
}


def damaged(sources: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """The metric, the damage, a source and what is left of it."""
    for name, pattern in DAMAGE.items():
        yield from (
            ("entailment", name, s, re.sub(pattern, "", s, count=1)) for s in sources if re.search(pattern, s)
        )
    for source in sources[:SENTENCES]:
        if source.startswith("The "):
            claim = source[0].lower() + source[1:]
            yield "entailment", "'denied that' dropped", f"Officials denied that {claim}", source
    generator = random.Random(0)
    for source in sources[:SENTENCES]:
        words = source.split()
        gone = generator.sample(range(len(words) - 1), len(words) // 4)
        left = " ".join(word for place, word in enumerate(words) if place not in gone)
        for metric in ("fluency", "entailment", "bertscore"):
            yield metric, "a quarter of the words dropped at random", source, left


def main() -> None:
    sources = list(pd.concat([read("dev"), read("held-out")])["source"].sample(frac=1, random_state=0))
    metrics = open_metrics(["entailment", "fluency", "bertscore"])
    cases = pd.DataFrame(damaged(sources), columns=["metric", "damage", "source", "output"])
    rows = []
    for (metric, damage), own in cases.groupby(["metric", "damage"], sort=False):
        whole, cut = (
            np.array(metrics[metric].score(list(map(pair, own["source"], own[c]))))
            for c in ("source", "output")
        )
        rows.append((metric, damage, len(own), whole.mean(), cut.mean(), (cut < whole).sum()))
    table = pd.DataFrame(rows, columns=["metric", "damage", "pairs", "whole", "damaged", "fell"])
    print(table.round(2).to_string(index=False))

    own = cases[cases["metric"] == "bertscore"]
    pairs = list(map(pair, own["source"], own["output"]))
    texts = [" ".join(each.output) for each in pairs], [" ".join(each.reference) for each in pairs]
    scorer = BERTScorer(model_type="FacebookAI/roberta-base", num_layers=10, device="cpu")
    # The package asks for a leading space in each call, which transformers 5 passes over.
    scorer._tokenizer = fetch("AutoTokenizer", "roberta-base", add_prefix_space=True)
    theirs = 100 * scorer.score(*texts)[2].numpy()
    distance = np.abs(theirs - metrics["bertscore"].score(pairs)).max()
    print(f"bertscore is at most {distance:.4f} points from the bert-score package, over {len(pairs)} pairs")
    sys.exit(bool(distance > 0.01 or (table["damaged"] >= table["whole"]).any()))


if __name__ == "__main__":
    main()
