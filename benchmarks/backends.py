"""Time `native` and the three general back ends on the same problems: the first nw test sentences, on one thread.

    python -m benchmarks.backends [--system S]... [--budget B]... [--backend B]... [--sentences 100] [--timeout 20]

A back end's time covers building its model and solving it. Stating the `Problem` is the same work for all, and is shown
apart and in the ratio `with stating`. On `thadani`, `lagrangian` joins them. It needs the nw
corpus and the parser. It exits 1 if optima differ, or if a ratio with stating is under its target.
"""

import gc
import resource
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from benchmarks import harness
from benchmarks.fitted_systems import parsed_test, trained
from benchmarks.memory import peak_gigabytes
from compsuite import Budget, Compressor, Example
from compsuite.core.budget import BudgetRule
from compsuite.core.progress import track
from compsuite.neural.lstm.tagger_ilp import TaggerILP
from compsuite.solvers import ILPCompressor, Problem, solve

SYSTEMS = ["clarke-lapata", "tagger-ilp", "mcdonald", "thadani"]
BUDGETS = ["gold", "rate=0.55"]
GENERAL = ["cbc", "cpsat", "highs"]
TARGETS, TOLERANCE = {"clarke-lapata": 100, "mcdonald": 150}, 1e-6
Method = Callable[[Budget], Iterator[Problem]]


def methods(system: Compressor, examples: Sequence[Example]) -> list[Method]:
    """For each sentence, what states its problems. The tagger's network runs here, outside the times."""
    sentences = [example.sentence for example in examples]
    for sentence in sentences:
        sentence.depths  # noqa: B018 - in a run they come with the parse
    if isinstance(system, TaggerILP):
        return [
            partial(system.pruning.problems, *pair)
            for pair in zip(system.probabilities(sentences), sentences)
        ]
    assert isinstance(system, ILPCompressor), "the system states no problems"
    return [partial(system.problems, sentence) for sentence in sentences]


def measure(
    stated: Sequence[Method], budgets: Sequence[Budget], backend: str, timeout: float
) -> pd.DataFrame:
    """A row for each sentence."""
    rows = []
    for method, budget in zip(stated, track(budgets, backend)):
        solving, started = 0.0, time.perf_counter()
        for problem in method(budget):
            called = time.perf_counter()
            solution = solve(problem, backend, timeout - solving)
            solving += time.perf_counter() - called
            if solution.status != "infeasible":
                break
        proved = solution.status == "optimal"
        rows.append(
            (solving, time.perf_counter() - started - solving, proved, solution.objective, solution.bound)
        )
    return pd.DataFrame(rows, columns=["solving", "stating", "proved", "objective", "bound"])


def compare(rows: pd.DataFrame, native: pd.DataFrame) -> dict[str, float]:
    """One back end's figures. A time-out would flatter `native`, so that sentence counts on neither side."""
    own, ours = rows[rows["proved"]], native[rows["proved"]]
    excess = rows["objective"].astype(float) - native["objective"]
    return {
        "proved": len(own),
        "unproved": len(rows) - len(own),
        "total s": own["solving"].sum(),
        "median ms": 1000 * own["solving"].median(),
        "worst ms": 1000 * own["solving"].max(),
        "stating s": own["stating"].sum(),
        "× native": own["solving"].sum() / ours["solving"].sum(),
        "with stating": (own["solving"] + own["stating"]).sum() / (ours["solving"] + ours["stating"]).sum(),
        # A solution that was stopped early may be worse than native's, but never better.
        "objective gap": excess.abs().where(rows["proved"], excess)[native["proved"]].max(),
        "mean gap, %": 100 * (-excess / native["objective"].abs()).mean(),
        "bound gap, %": 100 * (rows["bound"].astype(float) / native["objective"] - 1).abs().mean(),
    }


def main(
    system: list[str] = SYSTEMS,
    budget: list[str] = BUDGETS,
    backend: list[str] = GENERAL,
    sentences: int = 100,
    timeout: float = 20,
) -> bool:
    test, missed = parsed_test("nw"), False
    examples, others = (
        test[:sentences],
        sorted(test[-100:], key=lambda example: len(example.sentence)),
    )
    for name in system:
        fitted = trained(name, "nw")
        gc.freeze()  # or a look through the corpus for cycles would land on one sentence
        for typed in budget:
            found, rule = {}, BudgetRule.parse(typed)
            for solver in ["native", "lagrangian", *backend] if name == "thadani" else ["native", *backend]:
                # Other sentences go first, untimed, so that no back end pays for its start.
                for own in (others[::5], examples):
                    limits = [rule.resolve(example) for example in own]
                    found[solver] = measure(methods(fitted, own), limits, solver, timeout)
            table = pd.DataFrame({b: compare(rows, found["native"]) for b, rows in found.items()}).T
            ratio = table["with stating"][backend].min()
            print(f"\n{name} at {typed}\n{table.to_string(float_format='{:.5g}'.format)}")
            print(
                f"with stating, native is {ratio:,.0f} times as fast as the fastest general back end",
                flush=True,
            )
            missed |= table["objective gap"].max() > TOLERANCE or ratio < TARGETS.get(name, 0)
    peak = peak_gigabytes() + peak_gigabytes(resource.RUSAGE_CHILDREN)
    print(f"\npeak memory, this process and its largest child: {peak:.2f} GB")
    return not missed


if __name__ == "__main__":
    harness.run(main)
