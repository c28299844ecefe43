"""Compare a file of outputs with Google's baselines, in this checkout and in an earlier commit, turn about.

    python -m benchmarks.first_task COMMIT [--runs 3]

The task is `baselines`, `score` and `report`, each in a new process, with an empty cache. Both sides get this
checkout's stored masks. Set COMPSUITE_MIRROR, so that no download is timed. It exits 1 if this checkout takes over a
third of the time, or if a mean differs.
"""

import argparse
import hashlib
import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ROOT, checkout, command_seconds, compile_code
from compsuite.corpora.google import TEST_SOURCES
from compsuite.matrix.baselines.baseline_store import read_store

COMMANDS = [
    "baselines --corpus google --budget free --out b",
    "score --corpus google mine.txt --out mine",
    "report b mine --slice all --baseline kamigaito2020/slahan_w_syn",
]
KEYS = ["slice", "system", "metric"]


def lend_masks(code: Path) -> None:
    """Each of today's entries takes the record of one of the earlier commit's, whose fields may be others."""
    [file] = code.rglob("google.jsonl")
    about, *entries = map(json.loads, file.read_bytes().splitlines())
    model = next(entry for entry in entries if entry["system"] == "hisan")
    fields = ("budget", "system", "seed", "statuses", "masks")
    entries = [
        model
        | {name: getattr(entry, name) for name in fields}
        | {"record": model["record"] | {"name": entry.system}}
        for entry in read_store("google").entries
    ]
    file.write_text("".join(json.dumps(line) + "\n" for line in (about, *entries)), encoding="utf-8")
    index = json.loads(file.with_name("index.json").read_bytes())
    index["corpora"]["google"] = hashlib.sha256(file.read_bytes()).hexdigest()
    file.with_name("index.json").write_text(json.dumps(index), encoding="utf-8")


def task(code: Path) -> tuple[list[float], pd.Series]:
    """Each command's seconds, and the means."""
    with tempfile.TemporaryDirectory() as scratch:
        lines = (" ".join(line.split()[:9]) + "\n" for line in TEST_SOURCES.lines())
        Path(scratch, "mine.txt").write_text("".join(lines), encoding="utf-8")
        seconds = [command_seconds(code, command.split(), Path(scratch)) for command in COMMANDS]
        summary = pd.concat(pd.read_csv(Path(scratch, run, "summary.csv")) for run in ("b", "mine"))
        return seconds, summary.set_index(KEYS)["mean"]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("commit")
    options.add_argument("--runs", type=int, default=3, help="each time is the median of this many")
    arguments = options.parse_args()
    with checkout(arguments.commit) as earlier:
        lend_masks(earlier)
        sides = {arguments.commit: earlier, "this checkout": ROOT}
        turns = [[task(compile_code(code)) for code in sides.values()] for _ in range(arguments.runs)]
    totals = []
    for name, runs in zip(sides, zip(*turns)):
        medians = list(map(statistics.median, zip(*(seconds for seconds, _ in runs))))
        totals.append(sum(medians))
        print(f"{name}: {' + '.join(f'{each:.1f}' for each in medians)} = {totals[-1]:.1f} s")
    (_, then), (_, now) = turns[0]
    same = np.isclose(then, now.reindex(then.index), rtol=0, atol=1e-9, equal_nan=True)
    print(
        f"This checkout takes {totals[1] / totals[0]:.2f} of the time. {same.sum():,} of {len(same):,} means agree."
    )
    sys.exit(int(totals[1] > totals[0] / 3 or not same.all()))


if __name__ == "__main__":
    main()
