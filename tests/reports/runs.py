"""Small runs with chosen outputs, scored by the real metrics."""

import numpy as np
import pandas as pd

from compsuite import __version__
from compsuite.metrics.scorer import Scorer
from compsuite.run_folder import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Run
from compsuite.sentence import Example, Sentence
from compsuite.summary import FLAGS, KEYS

HOSTILE = ["50%_a&b#1^~{x}", "<b> Δ|$"]
WORDS = "the a council river mayor said opened new bridge old town on Monday after long storm".split()  # noqa: SIM905


def make_run(systems, *, corpus="toy", budget="free", count=30, seeds=1, words=WORDS, traits=None, **record):
    """`systems` maps a name to the share of the reference's labels that it flips.

    A system's flips depend on that share and the seed alone, so equal shares give equal outputs.
    """
    random, scorer = np.random.default_rng(0), Scorer()
    examples = []
    for number in range(count):
        sentence = Sentence(tuple(map(str, random.choice(words, random.integers(12, 40)))))
        mask = (True, *map(bool, random.random(len(sentence) - 1) < 0.5))
        examples.append(Example(f"{number:03}", sentence, (mask,)))
    outputs, scores = [], []
    for system, share in systems.items():
        for seed in range(seeds):
            flips = np.random.default_rng([seed, int(share * 1000)])
            for example in examples:
                keep = tuple(map(bool, example.references[0] ^ (flips.random(len(example.sentence)) < share)))
                key, kept = (corpus, budget, system, seed, example.id), example.sentence.kept(keep)
                seconds = 0.001 * len(keep) * (1 + 100 * share)
                outputs.append(
                    (
                        *key,
                        list(map(int, keep)),
                        " ".join(kept),
                        "heuristic",
                        False,
                        None,
                        None,
                        seconds,
                        None,
                    )
                )
                scores.append((*key, 0, 0, 0, 0, *scorer.score(example, kept, keep, seconds)))
    sentences = [
        (
            corpus,
            e.id,
            list(e.sentence.words),
            [list(map(int, e.references[0]))],
            len(e.sentence),
            4 + place % 7,
        )
        for place, e in enumerate(examples)
    ]
    plain = {"honours_budget": True, "oracle": False, "deterministic": False, "threads": 1, "fingerprint": ""}
    manifest = {
        "experiment": {"name": "toy", "metrics": []},
        "corpora": {
            corpus: {
                "hashes": {"test": f"{count:012x}"},
                "split": "test",
                "sentences": count,
                "train_corpus": corpus,
                "parser": "toy-parser 1.0",
                "rouge_tokens": "unicode",
                "notes": ["A note on the corpus."],
            }
            | record
        },
        "systems": {
            name: plain | {"name": name.partition(":")[0]} | (traits or {}).get(name, {}) for name in systems
        },
        "metrics": {name: {"best": m.best, "summary": m.summary} for name, m in scorer.metrics.items()},
        "libraries": {"compsuite": __version__},
        "hardware": {"processor": "toy"},
    }
    return Run(
        manifest,
        pd.DataFrame(sentences, columns=SENTENCE_COLUMNS),
        pd.DataFrame(outputs, columns=OUTPUT_COLUMNS),
        pd.DataFrame(scores, columns=[*KEYS, *FLAGS, *scorer.columns]),
        pd.DataFrame(columns=ATTENTION_COLUMNS),
    )
