"""Time and peak memory of the exact systems against a sentence's length, up to the limit.

    python -m benchmarks.lengths [--sentences 3]

No real sentence is that long, so nw test sentences are joined, cut to each length and parsed as one. Each
is compressed at `free`, and to exactly half its length, which needs the largest chart. Each system and length
gets a new process. It needs the nw corpus and the parser, and exits 1 if a process takes 2 GB or more.
"""

import multiprocessing
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks import harness
from benchmarks.fitted_systems import EXACT_SYSTEMS, fitted, is_native_proof, parsed_test
from benchmarks.memory import peak_gigabytes
from compsuite import Budget, Example, Sentence
from compsuite.core.sentence import MAX_TOKENS
from compsuite.systems.specs import SystemSpec
from compsuite.tokens.parsing import Parser

LENGTHS = (25, 50, 100, 200, 300, 400, MAX_TOKENS)
MOST_GIGABYTES = 2


def joined(length: int, count: int) -> list[Sentence]:
    """Clauses joined by "and", each starting at another of the test sentences."""
    clauses = [[*example.sentence.words[:-1], "and"] for example in parsed_test("nw")]
    texts = [[word for clause in clauses[start::count] for word in clause] for start in range(count)]
    examples = [
        Example(str(i), Sentence((*words[: length - 1], ".")), ((True,) * length,))
        for i, words in enumerate(texts)
    ]
    return [example.sentence for example in Parser().parse(examples)]


def measure(name: str, model: Path, sentences: list[Sentence]) -> dict[str, float]:
    system = SystemSpec(name).build()
    system.load(model)
    system.warm_up()
    _ = sentences[0].tree  # the first tree imports networkx
    seconds, proved = [], 0
    for sentence in sentences:
        half = len(sentence) // 2
        for budget in (Budget(half, half), Budget(0, len(sentence), free=True)):
            started = time.perf_counter()
            proved += is_native_proof(system.compress(sentence, budget))
            seconds.append(time.perf_counter() - started)
    times = {"median ms": 1000 * median(seconds), "worst ms": 1000 * max(seconds)}
    return {"problems": len(seconds), "proved": proved, **times, "GB": peak_gigabytes()}


def main(sentences: int = 3) -> bool:
    rows = {}
    # A child's peak starts from its parent's memory, so the children come from a small server process.
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for name in EXACT_SYSTEMS:
            with tempfile.TemporaryDirectory() as folder:
                fitted(SystemSpec(name).build(), "nw").save(Path(folder))
                for length in LENGTHS:
                    rows[name, length] = pool.apply(measure, (name, Path(folder), joined(length, sentences)))
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.round(2).to_string())
    return table["GB"].max() < MOST_GIGABYTES


if __name__ == "__main__":
    harness.run(main)
