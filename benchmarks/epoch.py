"""An epoch of a network's training, in this checkout and in an earlier commit, turn about.

    python -m benchmarks.neural_data google.json.gz
    python -m benchmarks.epoch COMMIT google.json.gz [--system hisan] [--batches N]

The two take turns at every few batches, so that a machine whose speed drifts slows both alike. It exits 1 if this
checkout takes over 1.05 times as long.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from typing import Any

from benchmarks import harness
from benchmarks.harness import ROOT, checkout

NOISE = 1.05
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


def main(commit: str, data: Path, system: str = "hisan", batches: int = 0) -> bool:
    arguments = [str(data.resolve()), system, str(batches)]
    with checkout(commit) as earlier, ExitStack() as stack:
        trainers = [stack.enter_context(start(code, arguments)) for code in (earlier, ROOT)]
        turns = []
        while all(seconds := [turn(trainer) for trainer in trainers]):
            turns.append(seconds)
    if any(trainer.returncode for trainer in trainers):
        sys.exit("a training failed")
    then, now = map(sum, zip(*turns))
    print(f"{commit}: {then:.1f} s; this checkout: {now:.1f} s, which is {then / now:.2f} times as fast")
    return now <= NOISE * then


if __name__ == "__main__":
    harness.run(main)
