"""An epoch of a network's training, in this checkout and in an earlier commit, turn about.

    python -m benchmarks.neural_data google.json.gz
    python -m benchmarks.epoch COMMIT google.json.gz [--system hisan] [--batches N]

The two take turns at every few batches, so that a machine whose speed drifts slows both alike. It exits 1 unless this
checkout is 1.4 times as fast.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from typing import Any

from benchmarks.common import ROOT, checkout

LEAST_RATIO = 1.4
# It runs in either checkout, and reports each turn's seconds when it is told to take one.
TRAINER = """
import sys, time
import numpy as np
from benchmarks.neural_device import SYSTEMS, read_splits
from compsuite.neural.training.devices import repeatable

splits = read_splits(sys.argv[1])
trainer, _ = SYSTEMS[sys.argv[2]]().begin_training(splits["train"], splits["dev"])
groups = trainer.train.groups(trainer.batch, np.random.default_rng(0))[: int(sys.argv[3]) or None]
trainer.network.train()
with repeatable(trainer.device, 1):
    for first in range(0, len(groups), 5):
        input()
        started = time.perf_counter()
        for rows in groups[first : first + 5]:
            trainer.update(rows, 0.001)
        print(time.perf_counter() - started, flush=True)
input()
"""


def start(code: Path, arguments: list[str]) -> subprocess.Popen:
    command, environment = [sys.executable, "-c", TRAINER, *arguments], os.environ | {"PYTHONPATH": str(code)}
    return subprocess.Popen(command, cwd=code, env=environment, stdin=PIPE, stdout=PIPE, text=True)


def turn(trainer: Any) -> float:
    """0 after the last."""
    print(file=trainer.stdin, flush=True)
    return float(trainer.stdout.readline() or 0)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("commit")
    options.add_argument("data", type=Path)
    options.add_argument("--system", default="hisan")
    options.add_argument("--batches", type=int, default=0, help="stop after this many; by default, after all")
    flags = options.parse_args()
    arguments = [str(flags.data.resolve()), flags.system, str(flags.batches)]
    with checkout(flags.commit) as earlier, ExitStack() as stack:
        trainers = [stack.enter_context(start(code, arguments)) for code in (earlier, ROOT)]
        turns = []
        while all(seconds := [turn(trainer) for trainer in trainers]):
            turns.append(seconds)
    if any(trainer.returncode for trainer in trainers):
        options.exit(2, "a training failed\n")
    then, now = map(sum, zip(*turns))
    print(
        f"{flags.commit}: {then:.1f} s; this checkout: {now:.1f} s, which is {then / now:.2f} times as fast"
    )
    sys.exit(int(then / now < LEAST_RATIO))


if __name__ == "__main__":
    main()
