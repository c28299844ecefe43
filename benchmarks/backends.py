"""Time the four back ends on the same Clarke-Lapata problems, with all constraints, on one thread.

    python benchmarks/backends.py [--sentences 30] [--max-tokens 50] [--timeout 60]

It takes the first nw test sentences of at most --max-tokens, because on longer ones the general back ends
run out of time. It needs the parser. A back end's time covers building its model and solving it.
Stating the `Problem` is the same work for all four, and is shown apart. It exits 1 if optima differ.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import resource
import sys
import time

import pandas as pd

from compsuite.budget import BudgetRule
from compsuite.corpora.nw import NW
from compsuite.parsing import Parser
from compsuite.progress import track
from compsuite.solvers import solve
from compsuite.solvers.clarke_lapata import ClarkeLapata
from compsuite.solvers.ilp import warm_up_backend

BACKENDS = ["native", "cbc", "cpsat", "highs"]
BUDGETS = ["gold", "rate=0.55"]


def measure(sentences: int, max_tokens: int, timeout: float) -> pd.DataFrame:
    corpus, parser, system = NW(), Parser(), ClarkeLapata()
    system.pretrain(corpus.text())
    system.fit(parser.parse(corpus.train()), parser.parse(corpus.dev()))
    examples = [e for e in parser.parse(corpus.test()) if len(e.sentence) <= max_tokens][:sentences]
    rows = []
    for backend in BACKENDS:
        warm_up_backend(backend)
        for budget, example in track(
            [(budget, example) for budget in BUDGETS for example in examples], backend
        ):
            solving, started = 0.0, time.perf_counter()
            for problem in system.problems(example.sentence, BudgetRule.parse(budget).resolve(example)):
                called = time.perf_counter()
                solution = solve(problem, backend, timeout - solving)
                solving += time.perf_counter() - called
                if solution.status != "infeasible":
                    break
            stating = time.perf_counter() - started - solving
            rows.append((budget, backend, example.id, solving, stating, solution.status, solution.objective))
    return pd.DataFrame(
        rows, columns=["budget", "backend", "id", "solving", "stating", "status", "objective"]
    )


def show(budget: str, rows: pd.DataFrame) -> bool:
    """Print one budget's figures. True if no back end contradicts native's optimum."""
    by_backend = rows.groupby("backend", sort=False)
    table = by_backend["solving"].agg(total="sum", median="median", worst="max")
    table["not proved"] = by_backend["status"].agg(lambda status: (status != "optimal").sum())
    table["stating"] = by_backend["stating"].sum()
    print(
        f"\n{budget}, {rows['id'].nunique()} sentences, in seconds\n{table.to_string(float_format='{:.4f}'.format)}"
    )

    # A sentence that ran out of time would flatter the ratio, so it counts for no back end.
    proved = rows[rows.groupby("id")["status"].transform(lambda status: (status == "optimal").all())]
    for label, columns in {"solving": ["solving"], "stating and solving": ["stating", "solving"]}.items():
        totals = proved.groupby("backend")[columns].sum().sum(axis=1)
        fastest = totals.drop("native").idxmin()
        ratio = totals[fastest] / totals["native"]
        count = proved["id"].nunique()
        print(f"{label}: native is {ratio:,.0f} times as fast as {fastest} on the {count} that all proved")
    optimum = rows["id"].map(rows[rows["backend"] == "native"].set_index("id")["objective"])
    excess = rows["objective"] - optimum
    worst = max(excess[rows["status"] == "optimal"].abs().max(), excess.max())
    print(f"greatest difference from native's objective: {worst:.1e}")
    return worst < 1e-4


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=30)
    options.add_argument("--max-tokens", type=int, default=50)
    options.add_argument("--timeout", type=float, default=60)
    arguments = options.parse_args()
    rows = measure(arguments.sentences, arguments.max_tokens, arguments.timeout)
    agreed = [show(str(budget), group) for budget, group in rows.groupby("budget")]
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    gigabytes = peak / 2 ** (30 if sys.platform == "darwin" else 20)
    print(f"\npeak memory, this process and its largest child: {gigabytes:.2f} GB")
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
