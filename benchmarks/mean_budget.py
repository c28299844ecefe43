"""How near each system comes to the references' length under `mean-gold`, and what finding its price costs.

    python -m benchmarks.mean_budget lengths [--corpus nw] [--jobs 2]
    python -m benchmarks.mean_budget cost [--sentences 200]

`lengths` runs every built-in system but `copy` and `llm` on a whole test set. Those that learn are fitted for one epoch
on nw, or are the bundled models, since the length does not depend on how good the scores are. `cost` runs the bundled
models on the first Google test sentences under `free` and under `mean-gold`, and compares the seconds that they report,
which include every try of a price. It needs the transformers extra, and exits 1 if a target is missed.
"""

import argparse
import sys

import compsuite
from compsuite.systems import catalogue

MOST_DELTA_C, MOST_COST = 0.3, {"transformer-ilp": 2, "hisan": 6}
NETWORKS = ("tagger", "tagger-ilp", "bilstm", "bilstm-dep", "attn", "base", "slahan")
OPTIONS = {
    **dict.fromkeys(("mcdonald", "thadani", "filippova-altun"), ":epochs=1"),
    **dict.fromkeys(NETWORKS, ":epochs=1,width=50"),
    **dict.fromkeys(catalogue.BUNDLED, ":model=bundled"),
}


def lengths_are_met(corpus: str, jobs: int) -> bool:
    systems = [name + OPTIONS.get(name, "") for name in catalogue.SYSTEMS if name not in ("copy", "llm")]
    run = compsuite.run(
        corpora=corpus, train_corpus="nw", systems=systems, budgets="mean-gold", seeds=1, jobs=jobs
    )
    delta_c = run.table(["delta_c"])["delta_c"]
    print(delta_c.round(2).to_string())
    return not run.failed and bool(delta_c.abs().max() <= MOST_DELTA_C)


def cost_is_met(sentences: int) -> bool:
    met = True
    for name, most in MOST_COST.items():
        run = compsuite.run(
            corpora="google",
            systems=name + OPTIONS[name],
            budgets=["free", "mean-gold"],
            seeds=1,
            limit=sentences,
            cache=False,
        )
        free, priced = run.outputs.groupby("budget")["seconds"].sum()[["free", "mean-gold"]]
        print(f"{name}: {free:.1f} s under free, and {priced / free:.2f} times that under mean-gold")
        met &= not run.failed and priced <= most * free
    return met


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("measure", choices=["lengths", "cost"])
    options.add_argument("--corpus", default="nw")
    options.add_argument("--jobs", type=int, default=2)
    options.add_argument("--sentences", type=int, default=200)
    given = options.parse_args()
    met = (
        lengths_are_met(given.corpus, given.jobs)
        if given.measure == "lengths"
        else cost_is_met(given.sentences)
    )
    sys.exit(not met)


if __name__ == "__main__":
    main()
