import signal
import subprocess

import pandas as pd
import pytest

import compsuite
from compsuite import Run
from tests.helpers import write
from tests.processes import WORDS, calls, leftovers, wait_for

UNRULY = """
import ctypes, os, subprocess, sys
from pathlib import Path
import compsuite

def spawn():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"], start_new_session=True)

@compsuite.register("unruly")
class Unruly(compsuite.Compressor):
    def compress(self, sentence, budget):
        print("chatter")
        match sentence.words[0]:
            case "two":
                spawn()
                Path("hanging").touch()
                ctypes.PyDLL(None).sleep(300)  # native code that holds the interpreter's lock
            case "four":
                raise ValueError("no idea")
            case "six":
                spawn()
                os._exit(7)
        return compsuite.Compression([token < budget.max_tokens for token in range(len(sentence))])

@compsuite.register("batched")
class Batched(Unruly):
    def compress_batch(self, sentences, budgets):
        return [self.compress(*pair) for pair in zip(sentences, budgets)]
"""


@pytest.mark.parametrize(("system", "jobs"), [("unruly", 1), ("unruly", 2), ("batched", 1)])
def test_a_hang_an_exception_and_an_exit_each_lose_one_sentence(cli, corpus, tmp_path, system, jobs):
    plugin = write(tmp_path / "unruly.py", UNRULY)
    flags = ["--system", system, "--system", "lead", "--timeout", 0.2, "--jobs", jobs, "--out", "run"]
    code, out, error = cli("run", "--corpus", corpus, "--plugin", plugin, *flags)
    assert code == 1
    assert "chatter" not in out
    assert "ValueError: no idea (unruly.py, line 18)" in error
    summary = pd.read_csv("run/summary.csv").query("slice == 'all' and metric == 'rate'").set_index("system")
    assert summary["failed"].to_dict() == {system: 3, "lead": 0}
    assert summary.loc[system, "mean"] == pytest.approx(75 * 5 / 8)
    failed = Run.load("run").outputs.dropna(subset="error").set_index("id")
    assert failed["status"].to_dict() == {"two": "timeout", "four": "error", "six": "error"}
    assert "exit code 7" in failed.loc["six", "error"]
    assert leftovers() == []


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        ("__init__", "raise OSError('no licence')", "no licence"),
        ("__init__", "os._exit(3)", "exit code 3"),
        ("fit", "1 / 0", "ZeroDivisionError"),
        ("fit", "os.kill(os.getpid(), 9)", "Killed"),
        ("fit", "time.sleep(300)", "--fit-timeout"),
        ("compress", "return [True]", "return compsuite.Compression"),
        ("compress", "return compsuite.Compression([True])", "keep has 1 values"),
        ("compress", "sys.exit(0)", "SystemExit"),
    ],
)
def test_a_broken_system_does_not_stop_the_others(tmp_path, method, body, message):
    plugin = f"""
        import os, sys, time, compsuite
        @compsuite.register("broken")
        class Broken(compsuite.Compressor):
            def compress(self, sentence, budget): ...
            def {method}(self, *arguments): {body}
        """
    patience = 5 if "sleep" in body else None
    run = compsuite.run(
        systems=["broken", "lead"], plugins=write(tmp_path / "p.py", plugin), limit=2, fit_timeout=patience
    )
    errors = run.outputs.groupby("system")["error"].agg(list)
    assert all(message in error for error in errors["broken"])
    assert run.failed == 2


@pytest.mark.parametrize(
    ("stop", "code", "declared", "reused"),
    [
        (signal.SIGKILL, -9, "depends_on = []", 4),
        (signal.SIGINT, 130, "version = 1", 4),
        (signal.SIGINT, 130, "", 0),
    ],
)
def test_a_stopped_run_resumes_only_a_system_that_declares_what_it_depends_on(
    start, corpus, counting, tmp_path, stop, code, declared, reused
):
    counting.write_text(counting.read_text().replace("depends_on = []", declared))
    (tmp_path / "hold").touch()
    process = start(
        "run", "--corpus", corpus, "--plugin", counting, "--system", "counting", stderr=subprocess.PIPE
    )
    wait_for((tmp_path / "held").exists)
    process.send_signal(stop)
    assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == code
    wait_for(lambda: not leftovers())
    (tmp_path / "hold").unlink()
    assert calls() == WORDS[:5]

    resumed = compsuite.run(corpora=corpus, plugins=counting, systems="counting")
    assert (calls(), resumed.manifest.outputs_from_cache, resumed.failed) == (WORDS[reused:], reused, 0)


def test_killing_the_runner_ends_a_worker_that_hangs_in_native_code(start, corpus, tmp_path):
    process = start(
        "run", "--corpus", corpus, "--plugin", write(tmp_path / "p.py", UNRULY), "--system", "unruly"
    )
    wait_for((tmp_path / "hanging").exists)
    assert len(leftovers()) == 4  # the runner, the keeper, the worker and its child
    process.kill()
    wait_for(lambda: not leftovers())


def test_a_system_that_cannot_save_is_fitted_once_and_again_after_a_crash(tmp_path, corpus):
    plugin = """
        import os, compsuite
        @compsuite.register("learner")
        class Learner(compsuite.Compressor):
            def fit(self, train, dev):
                print("fit", file=open("calls", "a"), flush=True)
                type(self).size = len(dev) // 10
            def compress(self, sentence, budget):
                return os._exit(1) if sentence.words[0] == "two" else " ".join(sentence.words[: self.size])
        """
    settings = {"corpora": corpus, "train_corpus": "demo", "budgets": "free", "jobs": 2}
    run = compsuite.run(systems="learner", plugins=write(tmp_path / "p.py", plugin), **settings)
    assert (list(run.outputs["keep"].map(sum)), calls()) == ([3, 0, 3, 3, 3, 3, 3, 3], ["fit", "fit"])


def test_without_a_keeper_each_worker_has_its_own_model_folder(tmp_path, corpus, monkeypatch):
    plugin = """
        import compsuite
        @compsuite.register("lazy")
        class Lazy(compsuite.Compressor):
            def fit(self, train, dev): pass
            def save(self, folder): (folder / "n").write_text(str(self.seed + 1))
            def load(self, folder): self.file = folder / "n"
            def compress(self, sentence, budget):
                return " ".join(sentence.words[: int(self.file.read_text())])
        """
    users = write(tmp_path / "tmp" / "model" / "mine.txt", "Keep this.")
    monkeypatch.setattr("compsuite.matrix.workers.process._HAS_KEEPER", False)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    settings = {"corpora": corpus, "train_corpus": "demo", "budgets": "free", "seeds": 2, "jobs": 2}
    run = compsuite.run(systems="lazy", plugins=write(tmp_path / "p.py", plugin), **settings)
    assert list(run.outputs["keep"].map(sum)) == [1] * 8 + [2] * 8
    assert list((tmp_path / "tmp").rglob("*")) == [users.parent, users]


def test_the_first_sentence_is_not_timed_with_loading_the_tree_library(tmp_path, corpus):
    plugin = """
        import sys, compsuite
        @compsuite.register("climber")
        class Climber(compsuite.Compressor):
            needs = frozenset({"parse"})
            def compress(self, sentence, budget):
                before = set(sys.modules)
                keep = [sentence.tree.has_edge(-1, token) for token in range(len(sentence))]
                assert set(sys.modules) == before
                return compsuite.Compression(keep)
        """
    run = compsuite.run(
        corpora=corpus, systems="climber", budgets="free", plugins=write(tmp_path / "p.py", plugin), jobs=2
    )
    assert list(run.outputs["keep"].map(sum)) == [1] * len(WORDS)
    assert set(run.outputs["status"]) == {"heuristic"}


def test_workers_have_numbers_of_their_own_and_keep_compiled_code_in_the_cache(tmp_path, corpus, monkeypatch):
    monkeypatch.delenv("TORCHINDUCTOR_CACHE_DIR", raising=False)  # torch sets it wherever it compiles

    def probe(sentence, budget):
        import os
        import time
        from pathlib import Path

        Path(f"worker-{os.environ['COMPSUITE_WORKER']}").write_text(os.environ["TORCHINDUCTOR_CACHE_DIR"])
        while len(list(Path().glob("worker-*"))) < 2:
            time.sleep(0.01)
        return sentence.words[0]

    assert not compsuite.run(corpora=corpus, systems=probe, jobs=2).failed
    found = {file.name: file.read_text() for file in tmp_path.glob("worker-*")}
    assert found == dict.fromkeys(["worker-0", "worker-1"], str(tmp_path / "cache" / "compiled"))
