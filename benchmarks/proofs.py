"""How many of the nw and google test sentences `native` itself solves with a proof, and how fast.

    python -m benchmarks.proofs

Each system is trained on the corpus that it is tested on. A time covers stating the problem and solving it.
It needs both corpora and the parser, and exits 1 if a share is under 99.9%.
"""

import time

import pandas as pd

from benchmarks import harness
from benchmarks.fitted_systems import EXACT_SYSTEMS, fitted, is_native_proof, parsed_test
from compsuite.core.budget import BudgetRule
from compsuite.systems.specs import SystemSpec

TARGET_SHARE = 0.999


def main() -> bool:
    rows = []
    for corpus in ("nw", "google"):
        examples = parsed_test(corpus)
        for name in EXACT_SYSTEMS:
            system = fitted(SystemSpec(name).build(), corpus)
            for budget in ("gold", "free"):
                rule = BudgetRule.parse(budget)
                for example in examples:
                    started = time.perf_counter()
                    output = system.compress(example.sentence, rule.resolve(example))
                    milliseconds = 1000 * (time.perf_counter() - started)
                    rows.append((name, corpus, budget, is_native_proof(output), milliseconds))
    groups = pd.DataFrame(rows, columns=["system", "corpus", "budget", "proved", "ms"]).groupby(
        ["system", "corpus", "budget"]
    )
    table = groups["proved"].agg(sentences="size", proved="sum")
    print(table.join(groups["ms"].agg(["mean", "median", "max"]).round(2).add_suffix(" ms")).to_string())
    return groups["proved"].mean().min() >= TARGET_SHARE


if __name__ == "__main__":
    harness.run(main)
