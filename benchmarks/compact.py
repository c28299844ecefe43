"""`compact` against `llmlingua-2` on one thread, and how soon `compsuite compress` answers.

    python -m benchmarks.compact [--sentences 300] [--against COMMIT]

Each system compresses the first Google test sentences under `free`, in batches of 32, in a process of its
own. Then three things take the same sentences one at a time, in turns: `compress`, with `compact` and all the guards;
`llmlingua-2` on its own, against which the target is set; and `compress` with `llmlingua-2`, which is not asked where
the guards let nothing go. Loading is not timed. `--against` also times an earlier commit's start. It needs the
transformers extra, and exits 1 if a target is missed.
"""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.common import ROOT, checkout
from benchmarks.memory import peak_gigabytes
from compsuite import Budget, Sentence, compress_lines
from compsuite.corpora.google import Google
from compsuite.systems.specs import SystemSpec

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


def lines_a_second(sentences: list[Sentence]) -> dict[str, float]:
    """By processor time, in turns of ten lines."""
    texts = [TEXT, *(sentence.text() for sentence in sentences)]
    rival = SystemSpec("llmlingua-2").build()
    rival.device = "cpu"
    rival.warm_up()
    answers: dict[str, Iterator[object]] = {
        "compress": compress_lines(iter(texts)),
        "llmlingua-2": (rival.compress(s, Budget(0, len(s), free=True)) for s in sentences[:1] + sentences),
        "compress with llmlingua-2": compress_lines(iter(texts), system="llmlingua-2"),
    }
    seconds = dict.fromkeys(answers, 0.0)
    for own in answers.values():
        next(own)
    for _ in range(0, len(sentences), 10):
        for name, own in answers.items():
            started = time.process_time()
            list(islice(own, 10))
            seconds[name] += time.process_time() - started
    return {name: len(sentences) / taken for name, taken in seconds.items()}


def first_answer(code: Path) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "compsuite", "compress", TEXT, "--budget", "chars=60"]
    subprocess.run(
        command, check=True, capture_output=True, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}
    )
    return time.perf_counter() - started


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int, default=300)
    options.add_argument("--against", default="HEAD")
    arguments = options.parse_args()
    sentences = [example.sentence for example in Google().test()[: arguments.sentences]]
    found = {}
    for name in ("compact", "llmlingua-2"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            found[name] = speed, gigabytes = pool.apply(measure, (name, sentences))
        print(f"{name}: {speed:,.1f} sentences a second in {gigabytes:.2f} GB")
    batched = found["compact"][0] / found["llmlingua-2"][0]
    print(f"in batches, compact is {batched:.1f} times as fast")
    speeds = lines_a_second(sentences)
    for name, speed in speeds.items():
        print(
            f"{name}: {speed:,.1f} lines a second; compress is {speeds['compress'] / speed:.1f} times as fast"
        )
    by_line = speeds["compress"] / speeds["llmlingua-2"]
    with checkout(arguments.against) as earlier:
        times = [(first_answer(earlier), first_answer(ROOT)) for _ in range(6)][1:]
    then, now = map(statistics.median, zip(*times))
    print(f"the command answers in {now:.2f} s, and at {arguments.against} in {then:.2f} s (medians of 5)")
    slow = min(batched, by_line) < LEAST_RATIO or now > min(MOST_START_SECONDS, 2 * then)
    sys.exit(slow or found["compact"][1] >= MOST_GIGABYTES)


if __name__ == "__main__":
    main()
