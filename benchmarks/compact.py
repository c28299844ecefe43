"""`compact` against `llmlingua-2` on one thread, and how soon `compsuite compress` answers.

    python -m benchmarks.compact [--sentences 300]

Each system compresses the first Google test sentences under `free`, in batches of 32, in a process of its
own. Then three things take the same sentences one at a time, in turns: `compress`, with `compact` and all the guards;
`llmlingua-2` on its own, against which the target is set; and `compress` with `llmlingua-2`, which is not asked where
the guards let nothing go. Loading is not timed. It needs the
transformers extra, and exits 1 if a target is missed.
"""

import multiprocessing
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice

from benchmarks import harness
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


def main(sentences: int = 300) -> bool:
    test = [example.sentence for example in Google().test()[:sentences]]
    found = {}
    for name in ("compact", "llmlingua-2"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            found[name] = speed, gigabytes = pool.apply(measure, (name, test))
        print(f"{name}: {speed:,.1f} sentences a second in {gigabytes:.2f} GB")
    batched = found["compact"][0] / found["llmlingua-2"][0]
    print(f"in batches, compact is {batched:.1f} times as fast")
    speeds = lines_a_second(test)
    for name, speed in speeds.items():
        print(
            f"{name}: {speed:,.1f} lines a second; compress is {speeds['compress'] / speed:.1f} times as fast"
        )
    by_line = speeds["compress"] / speeds["llmlingua-2"]
    start = partial(harness.cold_seconds, "compress", TEXT, "--budget", "chars=60")
    first = harness.medians({"start": start}, 5)["start"]
    print(f"the command answers in {first:.2f} s")
    is_fast = min(batched, by_line) >= LEAST_RATIO and first <= MOST_START_SECONDS
    return is_fast and found["compact"][1] < MOST_GIGABYTES


if __name__ == "__main__":
    harness.run(main)
