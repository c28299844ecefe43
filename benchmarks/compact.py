"""`compact` against `llmlingua-2` on one thread, and how soon `compsuite compress` answers.

    python -m benchmarks.compact [--sentences 300]

Each system compresses the first Google test sentences under `free`, in batches of 32, in a process of its
own. Loading is not timed. It needs the transformers extra, and exits 1 if a target is missed.
"""

import argparse
import multiprocessing
import statistics
import subprocess
import sys
import time

from benchmarks.memory import peak_gigabytes
from compsuite import Budget, Sentence
from compsuite.corpora.google import Google
from compsuite.specs import SystemSpec

LEAST_RATIO, MOST_GIGABYTES, MOST_START_SECONDS = 20, 1, 3
TEXT = "The city council, which met in private on Tuesday, has approved a new bridge over the river."


def measure(name: str, sentences: list[Sentence]) -> tuple[float, float]:
    """Sentences a second, and the process's peak memory in gigabytes."""
    system = SystemSpec(name).build()
    system.device = "cpu"
    system.warm_up()
    started = time.perf_counter()
    for first in range(0, len(sentences), 32):
        batch = sentences[first : first + 32]
        system.compress_batch(batch, [Budget(0, len(sentence), free=True) for sentence in batch])
    speed = len(sentences) / (time.perf_counter() - started)
    return speed, peak_gigabytes()


def first_answer() -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "compsuite", "compress", TEXT, "--budget", "chars=60"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=300)
    sentences = [example.sentence for example in Google().test()[: options.parse_args().sentences]]
    found = {}
    for name in ("compact", "llmlingua-2"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            found[name] = speed, gigabytes = pool.apply(measure, (name, sentences))
        print(f"{name}: {speed:,.1f} sentences a second, {gigabytes:.2f} GB")
    ratio, start = (
        found["compact"][0] / found["llmlingua-2"][0],
        statistics.median(first_answer() for _ in range(5)),
    )
    print(f"compact is {ratio:.1f} times as fast; the command answers in {start:.2f} s (median of 5)")
    sys.exit(ratio < LEAST_RATIO or found["compact"][1] >= MOST_GIGABYTES or start > MOST_START_SECONDS)


if __name__ == "__main__":
    main()
