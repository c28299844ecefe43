"""Each system keeps the first N tokens, and gets N in a way of its own. N then changes."""

import sys
import threading
from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.systems.identity import object_key
from tests.helpers import write

PLUGIN = """
import importlib, subprocess, sys
from pathlib import Path
import compsuite
{top}

@compsuite.register("{name}")
class First(compsuite.Compressor):
    {cached}
    def compress(self, sentence, budget):
        return " ".join(sentence.words[: {n}])
"""
# What runs on import, what it declares, and the expression for N.
WAYS = {
    "helper": ("import n_helper", "depends_on = []", "n_helper.N"),
    "declared": ("", 'depends_on = ["n.txt"]', 'int(Path("n.txt").read_text())'),
    "at_import": ('N = int(Path("n.txt").read_text())', "", "N"),
    "by_name": ("", "", 'importlib.import_module("n_by_name").N'),
    "program": ("", "", 'int(subprocess.check_output(["cat", "n.txt"]))'),
}


@pytest.fixture
def kept(corpus, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def kept(systems, **settings):
        run = compsuite.run(corpora=corpus, systems=systems, budgets="free", limit=1, **settings)
        assert not run.failed, run.outputs["error"].tolist()
        return run.outputs["keep"].map(sum).tolist()

    yield kept
    for name in ("n_helper", "n_config"):
        sys.modules.pop(name, None)


def test_however_a_plug_in_gets_its_input_it_is_never_stale(kept):
    files = [
        write(Path(f"{name}.py"), PLUGIN.format(name=name, top=top, cached=cached, n=n))
        for name, (top, cached, n) in WAYS.items()
    ]
    for n in (1, 3):
        # The length differs too, since Python's own .pyc files miss an edit within the same second.
        for file, text in {"n_helper.py": f"N = {n}", "n_by_name.py": f"N = {n}", "n.txt": str(n)}.items():
            Path(file).write_text(text + " " * n)
        assert kept(list(WAYS), plugins=files, jobs=2) == [n] * len(WAYS)


CONFIG = """
import threading
K, LOCK = 1, threading.Lock()
class Settings:
    more = 0
def first(sentence, budget):
    with LOCK:
        return " ".join(sentence.words[: K + Settings.more])
"""
CELL = """
import n_config
attribute = lambda sentence, budget: " ".join(sentence.words[: n_config.K])
def late(sentence, budget):
    from n_config import K
    return " ".join(sentence.words[:K])
named = lambda sentence, budget: " ".join(sentence.words[: int(open(run_id).read())])
attribute.depends_on = late.depends_on = named.depends_on = []
"""


def test_a_function_runs_with_the_values_that_it_has_in_the_notebook(kept):
    write(Path("n_config.py"), CONFIG)
    exec(CELL, cell := {"__name__": "__main__"})
    config = cell["n_config"]
    systems = {name: cell[name] for name in ("attribute", "late", "named")} | {"first": config.first}
    for n, run_id in [(2, "3f2a9c1e7b5d4e8f9a6c0d1e2f3a4b5c"), (3, "aa11bb22cc334d44a55566677788899f")]:
        config.K, config.Settings.more, cell["run_id"] = n, 1, run_id
        Path(run_id).write_text(str(n))
        assert kept(systems, jobs=2) == [n, n, n, n + 1]


def test_a_value_that_cannot_be_sent_is_refused(kept):
    lock = threading.Lock()
    with pytest.raises(CompsuiteError, match="cannot be sent to a worker"):
        kept(lambda sentence, budget: lock.locked() and "")


def test_the_key_of_a_function_is_its_code_and_the_values_that_it_uses():
    def key(before="", stop="{'a', 'the'}", helper="len", other="1"):
        text = f"""{before}
STOP, OTHER = {stop}, {other}
def size(words):
    return {helper}(words)
def metric(pair):
    return size([word for word in pair.output if word not in STOP])
"""
        exec(text, scope := {"__name__": "__main__"})
        return object_key(scope["metric"])

    assert key() == key("# New.\n\n") == key(stop="{'the', 'a'}") == key(other="2")
    assert len({key(), key(stop="{'a'}"), key(helper="max")}) == 3


@pytest.mark.parametrize(
    ("register", "name"),
    [("register", "thadani"), ("register_backend", "lagrangian"), ("register_metric", "fluency"),
     ("register_metric", "gap"), ("register_metric", "failed"), ("register_corpus", "nw")],
)  # fmt: skip
def test_a_plug_in_cannot_have_a_built_ins_name(register, name):
    with pytest.raises(CompsuiteError, match="built-in"):
        getattr(compsuite, register)(name)
