"""Whether `grammar` measures grammar, and how fast.

    python -m benchmarks.grammar_checks dev|speed|people

`dev` scores damaged dev references by length, and two baselines on NW's dev split. `speed` times it beside `fluency`.
Each exits 1 if a target is missed. `people` compares it with human ratings of simplifications (Alva-Manchego, Scarton
and Specia 2021), which must never be used to choose a setting. All need the transformers extra.
"""

import argparse
import sys
import time
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

import compsuite
from compsuite import Pair, Sentence
from compsuite.corpora.download import RemoteFile
from compsuite.metrics.selection import open_metrics
from compsuite.neural.judges.grammar.build import cases_of
from compsuite.tokens.treebank import locate_tokens

RATINGS = RemoteFile(
    "feralvam/metaeval-simplification/7703c461858cb2557ff1d8ce0a20c63d8a3d280f/data/simplicity_DA.csv",
    "a2685421198193a11570aac07434ed25499f5120ba60d2329133ae8b489e57e9",
)
LENGTHS = [0, 7, 10, 14, 19, 100]
MOST_CORRELATION_WITH_LENGTH, LEAST_SPEED_UP, OUTPUTS_TO_TIME = 0.1, 5, 128


def pair(output: Sequence[str], source: Sequence[str] = ()) -> Pair:
    return Pair(Sentence(tuple(source or output)), tuple(output), (), None, None)


def dev() -> bool:
    grammar = open_metrics(["grammar"])["grammar"].score
    listed = [(name, *case) for name in ("nw", "google") for case in cases_of(name, "dev")]
    cases = pd.DataFrame(listed, columns=["corpus", "text", "whole"])
    cases["tokens"] = cases["text"].str.split().map(len)
    cases["grammar"] = grammar([pair(text.split()) for text in cases["text"]])
    cases["right"] = 100 * ((cases["grammar"] > 50) == cases["whole"])
    print(cases.groupby("corpus")["right"].agg(["size", "mean"]).round(1))
    by_length = cases.groupby([pd.cut(cases["tokens"], LENGTHS), "whole"], observed=True)["grammar"]
    print(by_length.agg(["size", "mean"]).unstack().round(1))
    correlation = stats.spearmanr(cases["tokens"], cases["grammar"]).statistic
    print(f"Spearman's correlation with length: {correlation:.3f}")

    run = compsuite.run(
        corpora="nw", split="dev", systems=["lead", "random"], budgets="gold", metrics="grammar"
    )
    baselines = run.table("grammar")["grammar"]
    references = np.mean(grammar([pair(e.targets[0].words) for e in compsuite.load_corpus("nw", "dev")]))
    print(f"{baselines.round(1).to_string()}\nthe references: {references:.1f}")
    return abs(correlation) <= MOST_CORRELATION_WITH_LENGTH and references > baselines.max()


def speed() -> bool:
    metrics, ratios = open_metrics(["grammar", "fluency"], "cpu", cache=False), []
    for corpus in ("nw", "google"):
        pairs = [
            pair(example.targets[0].words) for example in compsuite.load_corpus(corpus)[:OUTPUTS_TO_TIME]
        ]
        rates = {}
        for name in ("grammar", "fluency"):
            metrics[name].score(pairs[:2])
            started = time.perf_counter()
            metrics[name].score(pairs)
            rates[name] = len(pairs) / (time.perf_counter() - started)
            print(f"{corpus}: {name} scores {rates[name]:.1f} references a second")
        ratios.append(rates["grammar"] / rates["fluency"])
        print(f"{corpus}: grammar is {ratios[-1]:.1f} times as fast")
    return min(ratios) >= LEAST_SPEED_UP


def _is_deletion(pair: Pair) -> bool:
    """Whether the output is shorter than its source, and has only its words in their order."""
    source, output = (
        [w.lower() for w in words if w[-1].isalnum()] for words in (pair.source.words, pair.output)
    )
    rest = iter(source)
    return len(output) < len(source) and all(word in rest for word in output)


def people() -> bool:
    rated = pd.read_csv(RATINGS.fetch())
    outputs, sources = (
        [[token.text for token in locate_tokens(text)] for text in rated[column]]
        for column in ("simp_sent", "orig_sent")
    )
    pairs, names = list(map(pair, outputs, sources)), ["grammar", "fluency", "entailment"]
    metrics = open_metrics(names)
    scores = pd.DataFrame({name: metrics[name].score(pairs) for name in names} | {"people": rated["fluency"]})
    for label, own in {"deletions": scores[list(map(_is_deletion, pairs))], "outputs": scores}.items():
        resampled = (own.sample(frac=1, replace=True, random_state=seed) for seed in range(1000))
        draws = pd.DataFrame([each.corr("spearman")["people"] for each in resampled])
        found = own.corr("spearman")["people"]
        for each in (draws, found):
            each["grammar minus fluency"] = each["grammar"] - each["fluency"]
        table = draws.quantile([0.025, 0.975]).T.assign(spearman=found).drop("people")
        print(f"{len(own)} {label}\n{table.round(2)}")
    return True


def main() -> None:
    checks = {check.__name__: check for check in (dev, speed, people)}
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("check", choices=checks)
    sys.exit(not checks[options.parse_args().check]())


if __name__ == "__main__":
    main()
