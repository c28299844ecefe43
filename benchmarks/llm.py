"""Time `llm` on 200 demo sentences with 1 and with 8 requests in parallel, against a server that takes 0.2 s for each.

    python -m benchmarks.llm

A time is that of a whole `compsuite.run`, with starting its worker and scoring. It needs the openai extra, and exits 1
unless 8 are 6 times as fast.
"""

import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import compsuite
from benchmarks import harness
from benchmarks.chat_server import Reply, serving

SENTENCES, DELAY, LEAST_RATIO = 200, 0.2, 6


def answer(request: dict[str, Any]) -> Reply:
    time.sleep(DELAY)
    return Reply(" ".join(request["sentence"].split()[:5]))


def main() -> bool:
    os.environ.update(NO_PROXY="127.0.0.1")
    examples, seconds = compsuite.load_corpus("demo", "train")[:SENTENCES], {}
    with tempfile.TemporaryDirectory() as scratch, serving(answer) as url:
        rows = [json.dumps({"source": e.sentence.words, "reference": e.references[0]}) for e in examples]
        (corpus := Path(scratch, "corpus.jsonl")).write_text("\n".join(rows), encoding="utf-8")
        settings: dict[str, Any] = {"corpora": corpus, "budgets": ["free"], "parser": "none", "cache": False}
        compsuite.run(systems=["copy"], **settings)  # loads this process's libraries
        for parallel in (1, 8):
            start = time.perf_counter()
            run = compsuite.run(systems=[f"llm:url={url},name=test,parallel={parallel}"], **settings)
            seconds[parallel] = time.perf_counter() - start
            print(
                f"parallel={parallel}: {len(run.outputs)} sentences in {seconds[parallel]:.1f} s, {run.failed} failed"
            )
            if run.failed:
                return False
    print(f"8 are {seconds[1] / seconds[8]:.2f} times as fast")
    return seconds[1] / seconds[8] >= LEAST_RATIO


if __name__ == "__main__":
    harness.run(main)
