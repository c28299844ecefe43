"""What the runner costs: the cache, two jobs against one, and growth with the corpus.

    python -m benchmarks.runner nw [--seeds 5]    needs the nw corpus and the parser
    python -m benchmarks.runner scale             needs neither

Each figure is the wall time of a whole `compsuite run` command, start-up and tables included.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import compsuite
from compsuite.core.cache import cache_folder
from compsuite.corpora.demo import Demo

SIZES = (10_000, 100_000)


def command(folder: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process, with the cache in `folder`."""
    call = [sys.executable, "-m", "compsuite", "run", *map(str, arguments), "--out", str(folder / "run")]
    started = time.perf_counter()
    process = subprocess.Popen(
        call, env=os.environ | {"COMPSUITE_CACHE": str(folder)}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(call)}")
    return time.perf_counter() - started, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


def nw(scratch: Path, seeds: int) -> None:
    """Both first runs start with the corpora and their parses at hand, and with no models or outputs."""
    compsuite.run("nw", systems=["clarke-lapata"], budgets=["gold"])
    seconds = {}
    for jobs in (1, 2):
        for part in ("downloads", "corpora", "parses"):
            shutil.copytree(cache_folder(part), scratch / str(jobs) / part)
        seconds[jobs], _ = command(scratch / str(jobs), "nw", "--seeds", seeds, "--jobs", jobs)
    again, _ = command(scratch / "1", "nw", "--seeds", seeds)
    print(
        f"one job {seconds[1]:.1f} s; two jobs {seconds[2]:.1f} s: {seconds[1] / seconds[2]:.2f} times as fast"
    )
    print(f"cached rerun {again:.1f} s: {100 * again / seconds[1]:.1f}% of the first run")


def write_corpus(path: Path, size: int) -> None:
    """Demo sentences, each with two words changed so that no two are alike."""
    draw, examples = random.Random(0), Demo().train()
    with path.open("w", encoding="utf-8") as stream:
        stream.write("source\treference\n")
        for number in range(size):
            example = draw.choice(examples)
            words = [f"w{number % 1000}", f"v{number // 1000}", *example.sentence.words[2:]]
            kept = [word for word, keep in zip(words, example.references[0]) if keep]
            stream.write(f"{' '.join(words)}\t{' '.join(kept)}\n")


def scale(scratch: Path) -> None:
    """`lead`, read from a file and scored by every metric, as on a machine with no parser."""
    results = []
    for size in SIZES:
        write_corpus(scratch / f"{size}.tsv", size)
        flags = ["--corpus", scratch / f"{size}.tsv", "--system", "lead", "--parser", "none"]
        seconds, megabytes = command(scratch / str(size), *flags)
        print(f"{size:,} sentences: {seconds:.1f} s, {1000 * seconds / size:.2f} ms each, {megabytes:.0f} MB")
        results.append((seconds, megabytes))
    time_ratio, memory_ratio = (large / small for small, large in zip(*results))
    print(f"ten times the sentences: {time_ratio:.1f} times the time, {memory_ratio:.1f} times the memory")


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("part", choices=["nw", "scale"])
    options.add_argument("--seeds", type=int, default=5)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        nw(Path(scratch), arguments.seeds) if arguments.part == "nw" else scale(Path(scratch))


if __name__ == "__main__":
    main()
