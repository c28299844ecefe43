import os
import time
from pathlib import Path

import psutil

WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight"]

# It logs each call, and waits at the sentence "five" for as long as the file "hold" exists.
COUNTING = """
import os, random, time
from pathlib import Path
import compsuite

FOLDER = Path(os.environ["TEST_FOLDER"])

@compsuite.register("counting")
class Counting(compsuite.Compressor):
    depends_on = []

    def __init__(self, shift=0, seed=0):
        self.shift = shift

    def compress(self, sentence, budget):
        with open(FOLDER / "calls", "a") as log:
            print(sentence.words[0], file=log)
        while sentence.words[0] == "five" and (FOLDER / "hold").exists():
            (FOLDER / "held").write_text(os.environ.get("TEST_WORKER", ""))
            time.sleep(0.02)
        draw = random.Random(str((self.seed, self.shift, sentence.words)))
        kept = draw.sample(range(len(sentence)), budget.max_tokens)
        return compsuite.Compression([token in kept for token in range(len(sentence))])
"""


def calls():
    """The sentences that `counting` has seen since this was last asked."""
    log = Path(os.environ["TEST_FOLDER"], "calls")
    seen = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return seen


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def leftovers():
    """The live processes that this test has started, directly or not."""
    return [
        process
        for process in psutil.process_iter(["environ", "status"])
        if (process.info["environ"] or {}).get("TEST_FOLDER") == os.environ["TEST_FOLDER"]
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]


def decided(run):
    """The outputs, without their times."""
    return run.outputs.drop(columns=["seconds", "solving_seconds"]).to_json(orient="records")
