"""A system that stops the run, one that waits for its turn, and a worker whose pipe is broken."""

import errno
import subprocess
import time
from pathlib import Path

import pytest

import compsuite
from compsuite.core import progress
from compsuite.core.errors import StopRunError
from tests.helpers import write

STOPPING = """
import time
import compsuite
from compsuite.core.errors import StopRunError

def answer(sentence):
    if sentence.words[0] == "four":
        time.sleep(20)
    with open({log!r}, "a") as log:
        print(sentence.words[0], file=log)
    return StopRunError("the credit is spent") if sentence.words[0] == "three" else "boats sank"

def raised(result):
    if isinstance(result, Exception):
        raise result
    return result

@compsuite.register("alone")
class Alone(compsuite.Compressor):
    def compress(self, sentence, budget):
        return raised(answer(sentence))

@compsuite.register("returning")
class Returning(Alone):
    batch_size = 3

    def compress_batch(self, sentences, budgets):
        return [answer(sentence) for sentence in sentences]

@compsuite.register("raising")
class Raising(Returning):
    def compress_batch(self, sentences, budgets):
        return [raised(answer(sentence)) for sentence in sentences]
"""


@pytest.mark.parametrize("system", ["alone", "returning", "raising"])
def test_a_system_can_end_the_whole_run_at_once(system, cli, corpus, tmp_path):
    plugin = write(tmp_path / "stopping.py", STOPPING.format(log=str(log := tmp_path / "log")))
    flags = ["--corpus", corpus, "--budget", "free", "--seeds", 1, "--jobs", 1, "--out", "run"]
    code, out, error = cli("run", "--plugin", plugin, "--system", system, *flags)
    assert (code, out) == (2, "")
    assert error.splitlines()[-1].endswith(f"{system}: the credit is spent")
    assert log.read_text().split() == ["one", "two", "three"]
    assert not Path("run").exists()


def test_in_python_that_is_an_exception(corpus):
    def spent(sentence, budget):
        raise StopRunError("the credit is spent")

    with pytest.raises(StopRunError, match="the credit is spent"):
        compsuite.run(corpora=corpus, systems=[spent], budgets="free", seeds=1)


def test_waiting_restarts_the_time_limit_and_other_progress_does_not(corpus):
    def queueing(sentence, budget):
        for step in range(30):
            time.sleep(0.1)
            progress.waiting() if sentence.words[0] == "one" else progress.update("working", step, 99)
        return "boats sank"

    run = compsuite.run(corpora=corpus, systems=[queueing], budgets="free", seeds=1, limit=2, timeout=0.5)
    assert list(run.outputs["status"]) == ["heuristic", "timeout"]


def test_a_dead_workers_pipe_may_raise_einval_as_it_does_on_windows(corpus, monkeypatch):
    refused = []

    class Pipe:
        def __init__(self, process):
            self.process, self.real = process, process.stdin

        def write(self, data):
            if b"boats" in bytes(data) and not refused:
                refused.append(self.process.pid)
                self.process.terminate()
            if self.process.pid in refused:
                raise OSError(errno.EINVAL, "Invalid argument")
            return self.real.write(data)

        def __getattr__(self, name):
            return getattr(self.real, name)

    class Process(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.stdin = self.stdin and Pipe(self)

    monkeypatch.setattr(subprocess, "Popen", Process)
    run = compsuite.run(corpora=corpus, systems="lead", budgets="tokens=2", jobs=1)
    assert refused
    assert "its process ended" in run.outputs["error"][0]
    assert run.outputs["text"].iloc[-1] == "eight old"
