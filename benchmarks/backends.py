"""Time `native` and the three general back ends on the same problems: the first nw test sentences, on one thread.

    python -m benchmarks.backends [--system S]... [--budget B]... [--sentences 100] [--timeout 20]

A back end's time covers building its model and solving it. Stating the `Problem` is the same work for all
four, and is shown apart. It needs the nw corpus and the parser. It exits 1 if optima differ, or if `native`
solves clarke-lapata less than 1,000 times as fast as a general back end.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from benchmarks.common import fitted, parsed_test
from benchmarks.memory import peak_gigabytes
from compsuite import Budget, Example
from compsuite.budget import BudgetRule
from compsuite.neural.lstm.tagger_ilp import TaggerILP
from compsuite.progress import track
from compsuite.solvers import ILPCompressor, Problem, solve
from compsuite.solvers.ilp import warm_up_backend
from compsuite.specs import SystemSpec

SYSTEMS = ["clarke-lapata", "tagger-ilp", "mcdonald"]
BUDGETS = ["gold", "rate=0.55"]
GENERAL = ["cbc", "cpsat", "highs"]
TARGET_SYSTEM, TARGET_RATIO, TOLERANCE = "clarke-lapata", 1000, 1e-4
Method = Callable[[Budget], Iterator[Problem]]


def methods(name: str, examples: Sequence[Example]) -> list[Method]:
    """For each sentence, what states its problems. The tagger's network runs here, outside the times."""
    system, sentences = fitted(SystemSpec(name).build(), "nw"), [example.sentence for example in examples]
    if isinstance(system, TaggerILP):
        return [
            partial(system.pruning.problems, *pair)
            for pair in zip(system.probabilities(sentences), sentences)
        ]
    assert isinstance(system, ILPCompressor), f"{name} states no problems"
    return [partial(system.problems, sentence) for sentence in sentences]


def measure(
    stated: Sequence[Method], budgets: Sequence[Budget], backend: str, timeout: float
) -> pd.DataFrame:
    """A row for each sentence."""
    warm_up_backend(backend)
    rows = []
    for method, budget in zip(stated, track(budgets, backend)):
        solving, started = 0.0, time.perf_counter()
        for problem in method(budget):
            called = time.perf_counter()
            solution = solve(problem, backend, timeout - solving)
            solving += time.perf_counter() - called
            if solution.status != "infeasible":
                break
        proved = solution.status == "optimal" and solution.backend == backend
        rows.append((solving, time.perf_counter() - started - solving, proved, solution.objective))
    return pd.DataFrame(rows, columns=["solving", "stating", "proved", "objective"])


def compare(rows: pd.DataFrame, native: pd.DataFrame) -> dict[str, float]:
    """One back end's figures. A time-out would flatter `native`, so that sentence counts on neither side."""
    own, ours = rows[rows["proved"]], native[rows["proved"]]
    excess = rows["objective"].astype(float) - native["objective"]
    return {
        "proved": len(own),
        "time-outs": len(rows) - len(own),
        "total s": own["solving"].sum(),
        "median ms": 1000 * own["solving"].median(),
        "worst ms": 1000 * own["solving"].max(),
        "stating s": own["stating"].sum(),
        "× native": own["solving"].sum() / ours["solving"].sum(),
        "with stating": (own["solving"] + own["stating"]).sum() / (ours["solving"] + ours["stating"]).sum(),
        # A solution that was stopped early may be worse than native's, but never better.
        "objective gap": excess.abs().where(rows["proved"], excess).max(),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--system", action="append")
    options.add_argument("--budget", action="append")
    options.add_argument("--sentences", type=int, default=100)
    options.add_argument("--timeout", type=float, default=20)
    arguments = options.parse_args()
    examples, missed = parsed_test("nw")[: arguments.sentences], False
    for name in arguments.system or SYSTEMS:
        stated = methods(name, examples)
        for rule in arguments.budget or BUDGETS:
            budgets = [BudgetRule.parse(rule).resolve(example) for example in examples]
            found = {b: measure(stated, budgets, b, arguments.timeout) for b in ["native", *GENERAL]}
            table = pd.DataFrame({b: compare(rows, found["native"]) for b, rows in found.items()}).T
            ratio = table["× native"][GENERAL].min()
            print(f"\n{name} at {rule}\n{table.to_string(float_format='{:.5g}'.format)}")
            print(f"native is {ratio:,.0f} times as fast as the fastest general back end", flush=True)
            missed |= table["objective gap"].max() > TOLERANCE or (
                name == TARGET_SYSTEM and ratio < TARGET_RATIO
            )
    peak = peak_gigabytes() + peak_gigabytes(resource.RUSAGE_CHILDREN)
    print(f"\npeak memory, this process and its largest child: {peak:.2f} GB")
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
