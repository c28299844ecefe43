"""Time `score` and `baselines` on Google, each beside a plain rouge-score loop over the same outputs.

    python -m benchmarks.reporting [--repeats 3]

`score` gets the 33,000 outputs that Kamigaito and Okumura released. Each command runs as a user would run it, in a new
process with an empty cache, computes every metric, and writes its folder. The loop computes ROUGE-1, -2 and -L alone,
and its start-up is not timed. Set COMPSUITE_MIRROR, so that no download is. It exits 1 unless `score` is twice as fast
as its loop, and `baselines` faster than its own.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rouge_score.rouge_scorer import RougeScorer

from compsuite import Run
from compsuite.corpora.google import TEST_REFERENCES
from compsuite.matrix.baselines.authors import releases

LEAST_RATIOS = {"score": 2, "baselines": 1}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: str | Path) -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"COMPSUITE_CACHE": cache}
        subprocess.run(
            [sys.executable, "-m", "compsuite", *arguments], env=environment, check=True, capture_output=True
        )


def rouge_loop(pairs: list[tuple[str, str]]) -> None:
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for reference, output in pairs:
        scorer.score(reference, output)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3, help="each time is the median of this many")
    repeats, references, missed = parser.parse_args().repeats, TEST_REFERENCES.lines(), False
    with tempfile.TemporaryDirectory() as scratch:
        released = [file for [file] in releases("google", "free")[0].runs.values()]
        files = [str(shutil.copy(file.fetch(), Path(scratch, Path(file.path).name))) for file in released]
        for name, flags in {"score": ["--runs", *files], "baselines": ["--budget", "free"]}.items():
            out = Path(scratch, name)
            call = partial(command, name, "--corpus", "google", *flags, "--out", out)
            call()
            outputs = Run.load(out).outputs
            pairs = [(references[int(id) - 1], text) for id, text in zip(outputs["id"], outputs["text"])]
            turns = [(seconds(call), seconds(partial(rouge_loop, pairs))) for _ in range(repeats)]
            ours, loop = map(statistics.median, zip(*turns))
            print(
                f"compsuite {name}: {outputs['system'].nunique()} systems, {len(pairs):,} outputs in {ours:.1f} s; "
                f"the loop takes {loop:.1f} s, {loop / ours:.2f} times as long"
            )
            missed |= loop / ours < LEAST_RATIOS[name]
        test = ["report", f"{scratch}/score", "--baseline", "base", "--intervals"]
        print(
            f"compsuite report, with tests and intervals for the first: {seconds(partial(command, *test)):.1f} s"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
