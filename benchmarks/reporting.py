"""Time `score` and `baselines` on Google, each beside a plain rouge-score loop over the same outputs.

    python -m benchmarks.reporting [--repeats 3]

`score` gets the 33,000 outputs that Kamigaito and Okumura released. Each command runs as a user would run it, in a new
process with an empty cache, computes every metric, and writes its folder. The loop computes ROUGE-1, -2 and -L alone,
and its start-up is not timed. Set COMPSUITE_MIRROR, so that no download is. It exits 1 unless `score` is twice as fast
as its loop, and `baselines` faster than its own.
"""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from rouge_score.rouge_scorer import RougeScorer

from benchmarks import harness
from benchmarks.harness import cold_seconds
from compsuite import Run
from compsuite.corpora.google import TEST_REFERENCES
from compsuite.matrix.baselines.authors import releases

LEAST_RATIOS = {"score": 2, "baselines": 1}


def rouge_loop(pairs: list[tuple[str, str]]) -> None:
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    for reference, output in pairs:
        scorer.score(reference, output)


def main(repeats: int = 3) -> bool:
    references, missed = TEST_REFERENCES.lines(), False
    with tempfile.TemporaryDirectory() as scratch:
        released = [file for [file] in releases("google", "free")[0].runs.values()]
        files = [str(shutil.copy(file.fetch(), Path(scratch, Path(file.path).name))) for file in released]
        for name, flags in {"score": ["--runs", *files], "baselines": ["--budget", "free"]}.items():
            out = Path(scratch, name)
            call = partial(cold_seconds, name, "--corpus", "google", *flags, "--out", str(out))
            call()
            outputs = Run.load(out).outputs
            pairs = [(references[int(id) - 1], text) for id, text in zip(outputs["id"], outputs["text"])]
            sides = {"ours": call, "loop": partial(harness.seconds, partial(rouge_loop, pairs))}
            ours, loop = harness.medians(sides, repeats).values()
            print(
                f"compsuite {name}: {outputs['system'].nunique()} systems, {len(pairs):,} outputs in {ours:.1f} s; "
                f"the loop takes {loop:.1f} s, {loop / ours:.2f} times as long"
            )
            missed |= loop / ours < LEAST_RATIOS[name]
        test = ["report", f"{scratch}/score", "--baseline", "base", "--intervals"]
        print(f"compsuite report, with tests and intervals for the first: {cold_seconds(*test):.1f} s")
    return not missed


if __name__ == "__main__":
    harness.run(main)
