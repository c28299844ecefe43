"""Time a back end here and in an older checkout, on the same problems from the first nw test sentences.

    python -m benchmarks.native_speed FOLDER_OR_COMMIT [--system S]... [--sentences 100] [--rounds 15]
                                      [--backend native] [--timeout 60]

Each checkout has a process of its own, and they take turns. A sentence's CPU time is its least over the rounds, and
covers solving its problems and checking the answer, but not stating them. It needs the nw corpus and the parser.
It exits 1 if a proved optimum or a mask of `native` differs, or
if this checkout takes over 1.05 times as long.
"""

import argparse
import os
import pickle
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.backends import TOLERANCE, methods
from benchmarks.common import ROOT, checkout, parsed_test, trained
from compsuite.core.budget import BudgetRule

SYSTEMS = ["clarke-lapata", "mcdonald", "td-lambda-exact", "thadani"]
NOISE = 1.05
# It uses only what every release has.
TIMER = """
import gc, pickle, sys, time
from compsuite.solvers import ILPCompressor

class Stated(ILPCompressor):
    def problems(self, problems, budget):
        return problems

system = Stated(backend=sys.argv[1])
system.warm_up()
system.timeout = float(sys.argv[2])
while sys.stdin.buffer.peek(1):
    cases = pickle.load(sys.stdin.buffer) or cases
    gc.freeze()
    seconds, outputs = [], []
    for problems in cases:
        started = time.process_time()
        output = system.compress(problems, None)
        seconds.append(time.process_time() - started)
        outputs.append((output.keep, output.objective if output.status == "optimal" else None))
    pickle.dump((seconds, outputs), sys.stdout.buffer)
    sys.stdout.flush()
"""


def timer(folder: Path, backend: str, timeout: float) -> subprocess.Popen[bytes]:
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.Popen(
        [sys.executable, "-c", TIMER, backend, str(timeout)],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )


def one_round(process: subprocess.Popen[bytes], cases: object = None) -> Any:
    """Each sentence's seconds, and its mask and optimum. With no cases, the last ones are solved again."""
    assert process.stdin
    assert process.stdout
    pickle.dump(cases, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("older")
    options.add_argument("--system", action="append")
    options.add_argument("--sentences", type=int, default=100)
    options.add_argument("--rounds", type=int, default=15)
    options.add_argument("--backend", default="native")
    options.add_argument("--timeout", type=float, default=60)
    arguments = options.parse_args()
    examples, rule, missed = parsed_test("nw")[: arguments.sentences], BudgetRule.parse("gold"), False
    with ExitStack() as stack:
        older = Path(arguments.older).resolve()
        older = older if older.is_dir() else stack.enter_context(checkout(arguments.older))
        timers = [
            stack.enter_context(timer(folder, arguments.backend, arguments.timeout))
            for folder in (older, ROOT)
        ]
        for name in arguments.system or SYSTEMS:
            stated = methods(trained(name, "nw"), examples)
            cases = [list(method(rule.resolve(example))) for method, example in zip(stated, examples)]
            first, outputs = zip(*(one_round(process, cases) for process in timers))
            rounds = [
                first,
                *([one_round(process)[0] for process in timers] for _ in range(arguments.rounds - 1)),
            ]
            differing = sum(old[0] != new[0] for old, new in zip(*outputs))
            gaps = [abs(old - new) for (_, old), (_, new) in zip(*outputs) if None not in (old, new)]
            before, now = 1000 * np.min(rounds, axis=0).mean(axis=1)
            print(
                f"{name}: {before:.4f} ms a sentence before, {now:.4f} now, ratio {now / before:.3g}; "
                f"{differing} of {len(cases)} masks differ; "
                f"both proved {len(gaps)}, at most {max(gaps, default=0):.1g} apart",
                flush=True,
            )
            missed |= (differing > 0 and arguments.backend == "native") or max(gaps, default=0) > TOLERANCE
            missed |= now > NOISE * before
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
