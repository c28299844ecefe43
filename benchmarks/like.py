"""Time `baselines` on Google under `like=FILE`, beside the same systems under `gold`.

    python -m benchmarks.like [--repeats 3]

The file has the first ten tokens of each sentence. Each command runs in a new process with an empty cache. It exits 1
if `like=` takes over 1.2 times as long.
"""

import tempfile
from functools import partial
from pathlib import Path

import compsuite
from benchmarks import harness
from compsuite.matrix.baselines.baseline_store import read_store

MOST = 1.2


def main(repeats: int = 3) -> bool:
    store = read_store("google")
    runs = [(entry.system, entry.seed) for entry in store.entries if entry.longest]
    # A system with more seeds under gold would give that budget more to do.
    more = {entry.system for entry in store.entries_at("gold") if (entry.system, entry.seed) not in runs}
    systems = [f"--system={name}" for name in dict(runs) if name not in more]
    with tempfile.TemporaryDirectory() as folder:
        file, examples = Path(folder, "mine.txt"), compsuite.load_corpus("google")
        file.write_text("".join(" ".join(e.sentence.words[:10]) + "\n" for e in examples), encoding="utf-8")
        baselines = partial(harness.cold_seconds, "baselines", "--corpus=google", *systems)
        commands = {budget: partial(baselines, f"--budget={budget}") for budget in ("gold", f"like={file}")}
        gold, like = harness.medians(commands, repeats).values()
    print(f"{len(systems)} systems: gold {gold:.2f} s, like= {like:.2f} s, ratio {like / gold:.2f}")
    return like <= MOST * gold


if __name__ == "__main__":
    harness.run(main)
