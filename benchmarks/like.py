"""Time `baselines` on Google under `like=FILE`, beside the same systems under `gold`.

    python -m benchmarks.like [--repeats 3]

The file has the first ten tokens of each sentence. Each command runs in a new process with an empty cache. It exits 1
if `like=` takes over 1.2 times as long.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import compsuite
from benchmarks.reporting import cold_seconds
from compsuite.matrix.baselines.baseline_store import read_store

MOST = 1.2


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--repeats", type=int, default=3)
    repeats, store = options.parse_args().repeats, read_store("google")
    runs = [(entry.system, entry.seed) for entry in store.entries if entry.longest]
    # A system with more seeds under gold would give that budget more to do.
    more = {entry.system for entry in store.entries_at("gold") if (entry.system, entry.seed) not in runs}
    systems = [f"--system={name}" for name in dict(runs) if name not in more]
    with tempfile.TemporaryDirectory() as folder:
        file, examples = Path(folder, "mine.txt"), compsuite.load_corpus("google")
        file.write_text("".join(" ".join(e.sentence.words[:10]) + "\n" for e in examples), encoding="utf-8")
        times = [
            [
                cold_seconds("baselines", "--corpus=google", f"--budget={each}", *systems)
                for each in ("gold", f"like={file}")
            ]
            for _ in range(repeats)
        ]
    gold, like = map(statistics.median, zip(*times))
    print(f"{len(systems)} systems: gold {gold:.2f} s, like= {like:.2f} s, ratio {like / gold:.2f}")
    sys.exit(like > MOST * gold)


if __name__ == "__main__":
    main()
