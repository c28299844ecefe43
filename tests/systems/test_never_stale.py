"""Each system keeps the first N tokens, and gets N in a way of its own. N then changes."""

import sys
import threading
from pathlib import Path
from types import ModuleType

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.systems import registry
from compsuite.systems.specs import SystemSpec
from tests.helpers import first_words, write

IMPORTS = "import importlib, subprocess, sys\nfrom pathlib import Path\n"
# What runs on import, what it declares, and the expression for N.
WAYS = {
    "helper": ("import n_helper", "depends_on = []", "n_helper.N"),
    "declared": ("", 'depends_on = ["n.txt"]', 'int(Path("n.txt").read_text())'),
    "at_import": ('N = int(Path("n.txt").read_text())', "", "N"),
    "by_name": ("", "", 'importlib.import_module("n_by_name").N'),
    "declared_by_name": ("", "depends_on = []", 'importlib.import_module("n_by_name").N'),
    "linked": ("", 'depends_on = "data"', 'int(Path("data/best/n.txt").read_text())'),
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
    for name in ("n_helper", "n_config", "n_beside", "n_library"):
        sys.modules.pop(name, None)


def test_however_a_plug_in_gets_its_input_it_is_never_stale(kept):
    files = [
        write(Path(f"{name}.py"), first_words(name, n, cached, IMPORTS + top))
        for name, (top, cached, n) in WAYS.items()
    ]
    write(Path("elsewhere/n.txt"), "")
    Path("data").mkdir()
    Path("data/best").symlink_to("../elsewhere")
    for n in (1, 3):
        Path("elsewhere/n.txt").write_text(str(n))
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


BESIDE = 'int(Path(__file__).with_name("n.txt").read_text())'


def project(folder, n, declared=""):
    """A plug-in called `mine`, with the same bytes in every folder."""
    write(Path(folder, "n.txt"), str(n))
    return write(Path(folder, "mine.py"), first_words("mine", BESIDE, declared, IMPORTS))


def test_two_projects_with_one_name_and_version_share_nothing(kept):
    for folder, n in [("a", 1), ("b", 3)]:
        registry.systems.added.clear()
        assert kept("mine", plugins=project(folder, n, "version = 1")) == [n]


def test_a_string_is_one_path_and_a_path_that_does_not_exist_is_refused(kept):
    plugin = project("sub", 1, 'depends_on = "n.txt"')
    with pytest.raises(CompsuiteError, match=r"mine depends on .*n\.txt, which does not exist"):
        kept("mine", plugins=plugin)
    run = compsuite.run(systems="mine", plugins=project("sub", 1, 'depends_on = "sub/n.txt"'), limit=1)
    assert run.manifest.inputs == [str(plugin.resolve()), str(plugin.resolve().with_name("n.txt"))]


def test_an_object_is_cached_only_with_a_version_and_only_in_its_working_folder(kept, monkeypatch):
    class First(compsuite.Compressor):
        depends_on, _K = [], 1

        def compress(self, sentence, budget):
            return " ".join(sentence.words[: self._K])

    def kept_with(k):
        First._K = k
        return kept(First)[0]

    monkeypatch.setitem(sys.modules, "notebook", ModuleType("notebook"))
    First.__module__ = "notebook"
    assert [kept_with(1), kept_with(2)] == [1, 2]
    First.version = 1
    assert [kept_with(3), kept_with(1)] == [3, 3]
    monkeypatch.chdir(write(Path("other/n"), "").parent)
    assert kept_with(2) == 2


def test_a_subclass_of_a_pretrained_system_has_declared_nothing():
    assert "depends_on" not in vars(SystemSpec.parse("llmlingua-2").build())


def test_only_the_users_code_finds_the_files_beside_a_plug_in(kept):
    """A library may try an optional import, as numba does of `coverage`."""
    library = write(
        Path("site-packages/n_library.py"), "from importlib import util\nFOUND = util.find_spec('n_beside')"
    )
    write(Path("plug/n_beside.py"), "N = 1")
    top = f"sys.path.append({str(library.parent.resolve())!r})\nimport n_library, n_beside"
    n = "n_beside.N + bool(n_library.FOUND)"
    plugin = write(Path("plug/p.py"), first_words("mine", n, top=IMPORTS + top))
    assert kept("mine", plugins=plugin) == [1]


@pytest.mark.parametrize(
    ("register", "name"),
    [("register", "thadani"), ("register_backend", "lagrangian"), ("register_metric", "fluency"),
     ("register_metric", "gap"), ("register_metric", "failed"), ("register_corpus", "nw")],
)  # fmt: skip
def test_a_plug_in_cannot_have_a_built_ins_name(register, name):
    with pytest.raises(CompsuiteError, match="built-in"):
        getattr(compsuite, register)(name)
