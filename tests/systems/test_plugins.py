import os
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

import compsuite
from compsuite import Run
from tests.helpers import means, write

ROOT = Path(__file__).parents[2]
LEAD = "compsuite.Compression([token < limit for token in range(len(sentence))])"


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.*")), ids=lambda path: path.name)
def test_each_example_runs_as_its_first_lines_say(cli, example, tmp_path):
    [command] = [line.lstrip("# ") for line in example.read_text().splitlines() if "compsuite run" in line]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    assert cli(*shlex.split(command)[1:], "--limit", 4, "--out", "run")[0] == 0
    scores = Run.load("run").scores
    assert scores["off_budget"].sum() == 0
    assert scores["ngram1_f1"].mean() > 40


def test_a_plug_in_metric_reaches_the_summary_and_the_table():
    run = compsuite.run(systems="lead", plugins=ROOT / "examples" / "metric.py")
    assert means(run, "lead")["pieces"] == 1
    assert "pieces" in compsuite.report(run)


def test_all_four_kinds_load_by_entry_point(tmp_path):
    site = tmp_path / "site"
    write(site / "acme-1.dist-info" / "METADATA", "Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    modules = {
        f"acme_{kind}": ROOT / "examples" / f"{kind}.py" for kind in ("system", "backend", "metric", "corpus")
    }
    for name, example in modules.items():
        write(site / f"{name}.py", example.read_text())
    entries = "".join(f"{name} = {name}\n" for name in [*modules, "acme_missing"])
    write(site / "acme-1.dist-info" / "entry_points.txt", f"[compsuite.plugins]\n{entries}")
    flags = "--corpus capitals --train-corpus demo --system often-kept --out run"
    solver = "clarke-lapata:backend=climb,constraints=false,significance=0"
    command = [sys.executable, "-m", "compsuite", "run", *flags.split(), "--system", solver]
    done = subprocess.run(
        command,
        env=os.environ | {"PYTHONPATH": f"{site}{os.pathsep}{ROOT}"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "acme_missing was left out" in done.stderr
    run = Run.load("run")
    assert run.scores["pieces"].min() >= 1
    assert set(run.outputs["backend"].dropna()) == {"climb"}


def test_a_plug_in_may_be_called_solvers(cli, tmp_path):
    write(tmp_path / "solvers.py", (ROOT / "examples" / "ilp_method.py").read_text())
    code, out, _ = cli(
        "run", "--plugin", "solvers.py", "--system", "shallow", "--system", "lead", "--limit", 2
    )
    assert (code, "shallow" in out) == (0, True)


def test_check_passes_a_sound_system(cli):
    code, out, _ = cli("check", "often-kept", "--plugin", ROOT / "examples" / "system.py")
    assert (code, "FAIL" in out) == (0, False)
    assert "ok    budget chars=40" in out


@pytest.mark.parametrize(
    ("line", "extra", "check", "advice"),
    [
        ("limit = 99", "", "budget gold", "at most budget.max_tokens, here 20 (also in: budget gold-max"),
        ("limit = 1", "", "budget gold", "at least budget.min_tokens"),
        ("limit = budget.max_tokens", "", "budget chars=40", "budget.max_chars"),
        ("limit = sentence.heads[0]", "", "budget free", 'needs = {"parse"}'),
        ("limit = len(sentence.words[1])", "", "a sentence of one word", "IndexError"),
        ("limit = random.randrange(4)", "", "repeats in a new process, in another order", "self.seed"),
        (
            "limit = self.seed",
            "deterministic = True",
            "is deterministic, as it says",
            "deterministic = False",
        ),
        (
            "limit = 1",
            "def fit(self, train, dev): raise KeyError(7)",
            "loads and fits",
            "KeyError: 7 (p.py, line 5)",
        ),
        (
            "limit = self.size",
            "size = 1; save = load = lambda self, folder: None; fit = lambda self, *data: setattr(self, 'size', 2)",
            "load restores what save wrote",
            "save all",
        ),
    ],
)
def test_check_explains_each_failure(cli, tmp_path, line, extra, check, advice):
    plugin = f"""
        import random, compsuite

        @compsuite.register("mine")
        class Mine(compsuite.Compressor):
            {extra}
            def compress(self, sentence, budget):
                {line}
                return {LEAD}
        """
    code, out, _ = cli("check", "mine", "--plugin", write(tmp_path / "p.py", plugin))
    [finding] = [line for line in out.splitlines() if line.startswith(f"FAIL  {check}:")]
    assert (code, advice in finding) == (1, True)


def test_the_example_adapter_keeps_the_backslashes_of_a_windows_path():
    program = runpy.run_path(str(ROOT / "examples" / "outside_program.py"))["Program"]
    with mock.patch.dict(program.__init__.__globals__, os=SimpleNamespace(name="nt")):
        words = program(r'"C:\My Tools\cut.exe" --model D:\models\new').command
    assert words == [r"C:\My Tools\cut.exe", "--model", r"D:\models\new"]


def metric_project(name, value, top="import n_utils", body="pass"):
    write(Path(name, "n_utils.py"), f"VALUE = {value}")
    plugin = f"""
        import compsuite
        {top}
        @compsuite.register_metric("{name}")
        def metric(pair):
            {body}
            return n_utils.VALUE
        """
    return write(Path(name, "plugin.py"), plugin)


def test_plug_ins_in_two_folders_each_get_their_own_module_of_one_name():
    run = compsuite.run(systems="lead", plugins=[metric_project("one", 1), metric_project("two", 2)], limit=1)
    assert run.scores[["one", "two"]].to_numpy().tolist() == [[1, 2]]


def test_a_module_that_could_be_another_folders_is_refused(monkeypatch):
    late = metric_project("one", 1, top="", body="import n_utils")
    with pytest.raises(
        compsuite.CompsuiteError, match="have one name; rename one, or import it only at the top"
    ):
        compsuite.run(systems="lead", plugins=[late, metric_project("two", 2)])
    monkeypatch.syspath_prepend(Path("two").resolve())
    with pytest.raises(
        compsuite.CompsuiteError, match=r"would import .*two.n_utils\.py, and not .*one.n_utils"
    ):
        compsuite.run(systems="lead", plugins=late)
