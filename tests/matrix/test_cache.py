import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import compsuite
from compsuite import Run
from tests.helpers import write
from tests.processes import WORDS, calls, decided, wait_for


@pytest.fixture
def rerun(corpus, counting):
    """After a first run: run again, and say how many sentences were computed."""

    def run(**changes):
        run.last = compsuite.run(
            **{"corpora": corpus, "plugins": [counting], "systems": ["counting"]} | changes
        )
        return len(calls())

    assert run() == 8
    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_reordering_or_adding_systems_recomputes_nothing_else(rerun, counting, tmp_path):
    first = decided(rerun.last)
    assert rerun() == 0
    assert decided(rerun.last) == first
    other = write(tmp_path / "other.py", counting.read_text().replace('"counting"', '"other"'))
    assert rerun(systems=["lead", "other", "counting"], plugins=[other, counting]) == 8
    assert rerun(systems=["counting", "other", "lead"], plugins=[counting, other], limit=3, jobs=2) == 0


@pytest.mark.parametrize(
    "change",
    [{"systems": ["counting:shift=1"]}, {"budgets": ["tokens=2"]}, {"seeds": 2}, {"cache": False}],
    ids=str,
)
def test_another_setting_misses(rerun, change):
    assert rerun(**change) == 8


def test_editing_the_plug_in_or_a_module_it_imports_misses(rerun, counting, monkeypatch):
    helper = write(counting.with_name("helper_of_counting.py"), "SIZE = 1\n")
    edit(counting, "import compsuite", "import compsuite, helper_of_counting")
    assert (rerun(), rerun()) == (8, 0)
    edit(helper, "1", "2")
    assert rerun() == 8


def test_editing_the_data_misses_only_what_changed(rerun, corpus):
    edit(corpus, "\tthree\t", "\tthirty\t")
    assert rerun() == 1


@pytest.mark.parametrize("how", ["option", "depends_on"])
def test_editing_a_file_that_the_system_names_misses(rerun, counting, tmp_path, how):
    weights = write(tmp_path / "weights.txt", "1")
    if how == "option":
        edit(counting, "shift=0", "shift: Path")
    else:
        edit(counting, "depends_on = []", "depends_on = ['weights.txt']")
    systems = [f"counting:shift={weights}" if how == "option" else "counting"]
    assert (rerun(systems=systems), rerun(systems=systems)) == (8, 0)
    weights.write_text("2")
    assert rerun(systems=systems) == 8


def test_a_plug_in_that_does_not_say_what_it_reads_is_computed_again_with_a_hint(
    rerun, counting, capfd, tmp_path
):
    before = set((tmp_path / "cache").rglob("*"))
    assert "Not cached" not in capfd.readouterr().err
    edit(counting, "    depends_on = []\n", "")
    assert (rerun(), rerun()) == (8, 8)
    assert capfd.readouterr().err.count("Not cached: counting. To reuse") == 2
    assert set((tmp_path / "cache").rglob("*")) == before


def test_a_built_in_systems_key_covers_the_core_and_its_own_package(tmp_path):
    for folder in ("compsuite", "solvers", "neural", "reports"):
        ignore = shutil.ignore_patterns("*.nb?", "bundled", "*.pyc")
        shutil.copytree(Path(__file__).parents[2] / folder, tmp_path / "copy" / folder, ignore=ignore)
    script = """if True:
        import compsuite
        rows = compsuite.run(systems=["lead", "compact"], limit=1).manifest.rows
        print(*(row.fingerprint for row in rows))
    """

    def keys_after(edits):
        for file, line in edits.items():
            with (tmp_path / "copy" / file).open("a") as source:
                source.write(line + "\n")
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "copy")}
        return subprocess.check_output([sys.executable, "-c", script], env=environment).split()

    first = keys_after({})
    elsewhere = dict.fromkeys(["compsuite/text/__init__.py", "reports/statistics.py"], "NEW = 1")
    second = keys_after(elsewhere | {"neural/paths/head.py": "NEW = 1"})
    third = keys_after({"compsuite/core/budget.py": "NEW = 1"})
    assert [a == b for a, b in zip(first, second)] == [True, False]
    assert [a == b for a, b in zip(second, third)] == [False, False]


def test_editing_a_plug_in_back_end_misses(tmp_path):
    plugin = """
        import compsuite
        from compsuite.solvers import Solution
        @compsuite.register_backend("mine")
        def mine(problem, timeout):
            return Solution([token == 0 for token in range(len(problem))], "heuristic")
        mine.depends_on = []
        """
    path = write(tmp_path / "p.py", plugin)
    settings = {
        "systems": ["clarke-lapata:backend=mine,constraints=false,significance=0"],
        "budgets": ["tokens=1"],
    }
    assert compsuite.run(**settings, plugins=path, limit=1).outputs["keep"][0].index(1) == 0
    assert compsuite.run(**settings, plugins=path, limit=1).manifest.outputs_from_cache == 1
    edit(path, "== 0", "== 1")
    assert compsuite.run(**settings, plugins=path, limit=1).outputs["keep"][0].index(1) == 1


def test_a_truncated_entry_is_recomputed(rerun, tmp_path):
    first = decided(rerun.last)
    [entry] = (tmp_path / "cache" / "outputs").rglob("*.jsonl")
    entry.write_bytes(entry.read_bytes()[:-20])
    assert (rerun(), rerun()) == (1, 0)
    assert decided(rerun.last) == first


def test_failures_are_not_cached(rerun, counting):
    edit(counting, "        draw =", "        assert sentence.words[0] != 'two'\n        draw =")
    assert (rerun(), rerun()) == (8, 1)


def test_a_fitted_model_is_cached_by_its_training_data_and_checked(corpus, tmp_path):
    plugin = """
        import compsuite
        @compsuite.register("learner")
        class Learner(compsuite.Compressor):
            version = 1
            def fit(self, train, dev):
                print("fit", file=open("calls", "a"), flush=True)
                self.word = train[0].sentence.words[2]
            def save(self, folder): (folder / "word").write_text(self.word)
            def load(self, folder): self.word = (folder / "word").read_text()
            def compress(self, sentence, budget):
                return compsuite.Compression([word == self.word for word in sentence.words])
        """
    for split in ("train", "test"):
        write(tmp_path / "whole" / f"{split}.conllu", corpus.read_text())

    def fits(budget):
        run = compsuite.run(
            corpora="whole", systems="learner", budgets=budget, plugins=write(tmp_path / "p.py", plugin)
        )
        return len(calls()), run.outputs["text"][0]

    assert (fits("free"), fits("tokens=1")) == ((1, "boats"), (0, "boats"))
    [stored] = (tmp_path / "cache" / "models").rglob("word")
    stored.write_text("bo")
    assert fits("tokens=2") == (1, "boats")
    edit(tmp_path / "whole" / "train.conllu", "boats", "old")
    assert fits("free") == (1, "old")


def test_two_runs_share_a_cache_at_once(start, corpus, counting):
    flags = ["--corpus", corpus, "--plugin", counting, "--system", "counting", "--seeds", 3]
    assert [process.wait(120) for process in [start("run", *flags, "--out", name) for name in "ab"]] == [0, 0]
    assert set(calls()) == set(WORDS)
    third = compsuite.run(corpora=corpus, plugins=counting, systems="counting", seeds=3)
    assert calls() == []
    assert decided(Run.load("a")) == decided(Run.load("b")) == decided(third)


def test_two_runs_at_once_from_different_folders_share_nothing_undeclared(start, corpus, counting, tmp_path):
    """The same plug-in reads a model from its working folder. The first run is held halfway."""
    edit(counting, "    depends_on = []\n", "")
    edit(counting, "self.shift = shift", "self.shift = Path('model.txt').read_text()")
    flags = ["run", "--corpus", corpus, "--plugin", counting, "--system", "counting", "--out", "run"]
    (tmp_path / "hold").touch()
    first = start(*flags, cwd=write(tmp_path / "a" / "model.txt", "a").parent)
    wait_for((tmp_path / "held").exists)
    assert calls() == WORDS[:5]
    second = start(*flags, cwd=write(tmp_path / "b" / "model.txt", "b").parent)
    wait_for(lambda: (tmp_path / "calls").exists() and "five" in (tmp_path / "calls").read_text())
    assert calls() == WORDS[:5]
    (tmp_path / "hold").unlink()
    assert [first.wait(60), second.wait(60)] == [0, 0]
    assert decided(Run.load("a/run")) != decided(Run.load("b/run"))


def test_a_run_that_compares_back_ends_solves_afresh():
    def reused(*backends):
        systems = ["lead", *(f"oracle-tree:backend={name}" for name in backends)]
        return compsuite.run(systems=systems, limit=2).manifest.outputs_from_cache

    assert [reused("highs"), reused("highs"), reused("highs", "lp")] == [0, 4, 2]
