"""Time scoring and reporting SLAHAN's 33 published Google outputs, beside a plain rouge-score loop.

    python -m benchmarks.reporting [FOLDER]

FOLDER is share/google in github.com/kamigaito/SLAHAN; by default, the one in the folder COMPSUITE_MIRROR.
The two commands run as a user would run them, with an empty cache, so start-up and parsing are timed too.
It then prints each system's difference from `base`, and exits 1 if the commands took 30 seconds or more.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rouge_score.rouge_scorer import RougeScorer

import compsuite
from compsuite.corpora.google import SLAHAN

TARGET_SECONDS = 30
COMMAND = [sys.executable, "-c", "from compsuite.cli import main; main()"]


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(name: str, work: Callable[[], object]) -> float:
    start, cpu_start = time.perf_counter(), cpu_seconds()
    work()
    seconds = time.perf_counter() - start
    print(f"{name:<58}{seconds:6.1f} s ({cpu_seconds() - cpu_start:.1f} s of CPU)", flush=True)
    return seconds


def rouge_loop(files: list[Path], references: Path) -> None:
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    gold = references.read_text(encoding="utf-8").splitlines()
    for file in files:
        for reference, output in zip(gold, file.read_text(encoding="utf-8").splitlines(), strict=True):
            scorer.score(reference, output)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(os.environ.get("COMPSUITE_MIRROR", ""), SLAHAN, "google")
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    folder = parser.parse_args().folder
    files = sorted(folder.glob("*_[0-9].comp"))
    if len(files) != 33:
        parser.error(f"{folder} holds {len(files)} of the 33 outputs")
    with tempfile.TemporaryDirectory() as scratch:
        run, environment = Path(scratch, "run"), os.environ | {"COMPSUITE_CACHE": str(Path(scratch, "cache"))}
        call = partial(subprocess.run, env=environment, check=True, stdout=subprocess.DEVNULL)
        score = [*COMMAND, "score", "--corpus", "google", *files, "--runs", "--out", run]
        report = [*COMMAND, "report", run, "--baseline", "base", "--intervals", "--resamples", "10000"]
        total = timed("compsuite score: every metric", partial(call, score))
        total += timed("compsuite report: tests and intervals, 10,000 resamples", partial(call, report))
        print(f"{'both':<58}{total:6.1f} s")
        timed(
            "plain rouge-score loop: ROUGE-1, -2 and -L only", partial(rouge_loop, files, folder / "gold.txt")
        )
        metrics = ["token_f1_membership", "rouge1_r_trunc", "rouge2_r_trunc", "rougeL_r_trunc", "delta_c"]
        print("\n" + compsuite.report(run, baseline="base", metrics=metrics, slices=["all"]))
    return int(total >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
