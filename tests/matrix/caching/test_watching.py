"""Each plug-in keeps the first N tokens, and gets N in a way of its own. N then goes from 2 to 5."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import compsuite
from compsuite.matrix.caching.code import digest_object
from tests.helpers import write
from tests.matrix.support import calls

ROOT = Path(__file__).parents[3]
PLUGIN = """
import importlib.util, os, runpy, sqlite3, subprocess, sys
from pathlib import Path
import compsuite
HERE = Path(__file__).parent
{top}

@compsuite.register("{name}")
class First(compsuite.Compressor):
    'The first N tokens.'
    deterministic = True
    def __init__(self):
        {init}
    def compress(self, sentence, budget):
        print("{name}", file=open("calls", "a"), flush=True)
        n = {n}
        return compsuite.Compression([token < n for token in range(len(sentence))])
"""
READ = 'int((HERE / "n.txt").read_text())'
CAT = 'int(subprocess.check_output([sys.executable, str(HERE / "program.py")]))'
# What runs on import, what runs in the constructor, and the expression for N.
WAYS = {
    "helper": ("import n_helper", "pass", "n_helper.N"),
    "at_import": (f"N = {READ}", "pass", "N"),
    "in_init": ("", f"self.n = {READ}", "self.n"),
    "in_compress": ("", "pass", READ),
    "by_name": ('module = importlib.import_module("n_by_name")', "pass", "module.N"),
    "run_path": ("", 'self.n = runpy.run_path(str(HERE / "n_run_path.py"))["N"]', "self.n"),
    "globbed": ("", "pass", 'sum(int(p.read_text()) for p in (HERE / "parts").glob("*.txt"))'),
    "read_write": ("", 'self.n = int(open(HERE / "n.txt", "r+").read())', "self.n"),
    "optional": ("", "pass", 'int((HERE / "new.txt").read_text()) if (HERE / "new.txt").exists() else 2'),
    "on_path": ('sys.path.insert(0, str(HERE / "lib")); import lib_on_path', "pass", "lib_on_path.N"),
    "late_path": ("", "pass", 'sys.path.insert(0, str(HERE / "lib")) or __import__("lib_late_path").N'),
    "numpy": ("import numpy", 'self.n = int(numpy.loadtxt(HERE / "n.txt"))', "self.n"),
    "new_module": ("", "pass", '5 if importlib.util.find_spec("added_later") else 2'),
    "variable": ("", "pass", 'int(os.getenv("TOKENS_TO_KEEP"))'),
    "database": ("", "pass", 'sqlite3.connect(HERE / "n.db").execute("pragma user_version").fetchone()[0]'),
    "weights": ("from safetensors.numpy import load_file", "pass", 'load_file(HERE / "w.bin")["n"][0]'),
    "declared": ("", "self.depends_on = []", CAT),
    "program": ("", "pass", 'int(subprocess.check_output(f"cat {HERE}/n.txt", shell=True))'),
}


def set_n(n, monkeypatch):
    monkeypatch.setenv("TOKENS_TO_KEEP", str(n))
    for way in WAYS:
        # The length differs too, since Python's own .pyc files miss an edit within the same second.
        source = f"N = {n}" + " " * n
        for path, text in {f"n_{way}.py": source, f"lib/lib_{way}.py": source, "n.txt": str(n)}.items():
            write(Path(way, path), text)
    write(Path("declared/program.py"), f"print({n})")
    write(Path("globbed/parts", f"{n}.txt"), "2" if n == 2 else "3")
    save_file({"n": np.array([n])}, "weights/w.bin")
    with closing(sqlite3.connect("database/n.db")) as database:
        database.execute(f"pragma user_version = {n}")


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    corpus = write(tmp_path / "c.tsv", "source\tcompression\na b c d e f g h .\ta b c .\n")

    def kept(*ways):
        run = compsuite.run(
            corpora=corpus,
            systems=ways,
            plugins=[f"{way}/p.py" for way in ways],
            budgets="free",
            parser="none",
        )
        return dict(zip(run.outputs["system"], run.outputs["keep"].map(sum)))

    return kept


def plugin(way):
    return write(Path(way, "p.py"), PLUGIN.format(name=way, **dict(zip(["top", "init", "n"], WAYS[way]))))


def test_however_a_plug_in_gets_its_input_it_is_cached_and_never_stale(kept, monkeypatch, capfd):
    for way in WAYS:
        plugin(way)
    set_n(2, monkeypatch)
    assert (kept(*WAYS), calls()) == (dict.fromkeys(WAYS, 2), list(WAYS))
    assert "program starts a program, so its outputs will be computed again" in capfd.readouterr().err
    for way in WAYS:
        write(Path(way, "unrelated.txt"), "")
    assert (kept(*WAYS), calls()) == (dict.fromkeys(WAYS, 2), ["program"])
    set_n(5, monkeypatch)
    write(Path("optional/new.txt"), "5")
    write(Path("new_module/added_later.py"), "")
    assert kept(*WAYS) == dict.fromkeys(WAYS, 5)


def test_an_edit_to_a_comment_or_docstring_keeps_the_cache(kept, monkeypatch):
    file = plugin("helper")
    set_n(2, monkeypatch)
    assert (kept("helper"), calls()) == ({"helper": 2}, ["helper"])
    file.write_text("# New.\n\n" + file.read_text().replace("The first N", "So many"))
    write(Path("helper/n_helper.py"), '"""New."""\nN = 2  # new\n')
    assert (kept("helper"), calls()) == ({"helper": 2}, [])


def test_a_docstring_counts_for_code_that_reads_it(kept):
    file = write(
        Path("doc/p.py"), PLUGIN.format(name="doc", top="", init="pass", n="len(self.__doc__.split())")
    )
    assert kept("doc") == {"doc": 4}
    file.write_text(file.read_text().replace("The first N", "Two"))
    assert kept("doc") == {"doc": 2}


def test_a_notebooks_class_has_the_same_key_whatever_its_comments():
    def key(before="", doc="One.", value="1"):
        scope = {"__name__": "__main__"}
        exec(f"{before}class Mine:\n '{doc}'\n def n(self):\n  '{doc}'\n  return {value}", scope)
        return digest_object(scope["Mine"])

    assert key() == key("# New.\n\n", "Two.") != key(value="2")
    assert key(value="self.__doc__") != key(doc="Two.", value="self.__doc__")


def test_a_file_named_like_an_option_of_a_built_in_system_keeps_the_cache():
    def reused():
        return compsuite.run(systems="compact:backend=viterbi", limit=2).manifest["outputs_from_cache"]

    assert reused() == 0
    Path("viterbi").write_text("notes")
    assert reused() == 2


def test_a_change_to_built_in_code_misses_the_cache_and_one_to_a_comment_does_not(tmp_path):
    for folder in ("compsuite", "solvers", "neural", "reports"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder, ignore=shutil.ignore_patterns("*.nb?"))
    script = "import compsuite; print(compsuite.run(systems='lead', limit=2).manifest['outputs_from_cache'])"

    def reused_after(file, line):
        with (tmp_path / "copy" / file).open("a") as source:
            source.write(line + "\n")
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "copy")}
        return int(subprocess.check_output([sys.executable, "-c", script], env=environment))

    assert reused_after("solvers/baselines.py", "") == 0
    assert reused_after("solvers/baselines.py", "# New.") == 2
    assert reused_after("solvers/baselines.py", "NEW = 1") == 0
    assert reused_after("compsuite/matrix/workers/operations.py", "NEW = 1") == 0
