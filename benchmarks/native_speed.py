"""Time `native` here and in an older checkout, on the same problems from the first nw test sentences.

    python -m benchmarks.native_speed FOLDER_OR_COMMIT [--system S]... [--sentences 100] [--rounds 15]

Each checkout has a process of its own, and they take turns. A sentence's CPU time is its least over the rounds, and
covers solving its problems and checking the answer, but not stating them. It needs the nw corpus and the parser.
It exits 1 if a mask differs, or if this checkout takes over 1.05 times as long.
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

from benchmarks.backends import methods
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

system = Stated()
while sys.stdin.buffer.peek(1):
    cases = pickle.load(sys.stdin.buffer) or cases
    gc.freeze()
    seconds, masks = [], []
    for problems in cases:
        started = time.process_time()
        masks.append(system.compress(problems, None).keep)
        seconds.append(time.process_time() - started)
    pickle.dump((seconds, masks), sys.stdout.buffer)
    sys.stdout.flush()
"""


def timer(folder: Path) -> subprocess.Popen[bytes]:
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.Popen(
        [sys.executable, "-c", TIMER],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )


def one_round(process: subprocess.Popen[bytes], cases: object = None) -> Any:
    """Each sentence's seconds, and its mask. With no cases, the last ones are solved again."""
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
    arguments = options.parse_args()
    examples, rule, missed = parsed_test("nw")[: arguments.sentences], BudgetRule.parse("gold"), False
    with ExitStack() as stack:
        older = Path(arguments.older).resolve()
        older = older if older.is_dir() else stack.enter_context(checkout(arguments.older))
        timers = [stack.enter_context(timer(folder)) for folder in (older, ROOT)]
        for name in arguments.system or SYSTEMS:
            stated = methods(trained(name, "nw"), examples)
            cases = [list(method(rule.resolve(example))) for method, example in zip(stated, examples)]
            differing = sum(map(tuple.__ne__, *(one_round(process, cases)[1] for process in timers)))
            rounds = [[one_round(process)[0] for process in timers] for _ in range(arguments.rounds)]
            before, now = 1000 * np.min(rounds, axis=0).mean(axis=1)
            print(
                f"{name}: {before:.4f} ms a sentence before, {now:.4f} now, ratio {now / before:.3f}; "
                f"{differing} of {len(cases)} masks differ",
                flush=True,
            )
            missed |= differing > 0 or now > NOISE * before
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
