"""`build`, on a corpus whose dev references keep two words."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.api.paper_file import read_paper
from tests.helpers import write

PLUGIN = """
import compsuite
from shift import SHIFT

@compsuite.register("first")
class First(compsuite.Compressor):
    deterministic = True
    def __init__(self, n=1):
        self.n = n
    def compress(self, sentence, budget):
        return compsuite.Compression([t < self.n * SHIFT % 7 for t in range(len(sentence))])
"""
PAPER = """
format_version = 1

[runs.main]
plugins = ["first.py"]
corpora = ["c"]
budgets = ["free"]
parser = "none"
tune = "token_f1"
systems = [{ name = "first", n = [1, 2], as = "ours" }, "first:n=2,as=fixed"]

[scores.theirs]
corpus = "c"
files = ["theirs.txt"]
parser = "none"

[tables.main]
caption = "Old caption."
columns = [{ corpus = "c", budget = "free", metrics = ["token_f1"] }]
rows = [{ systems = ["theirs", { name = "ours", label = "Ours" }] }]

[tables.ablation]
columns = [{ corpus = "c", budget = "free", metrics = ["token_f1"] }]
rows = [{ systems = ["ours", "fixed"] }]
"""
FIGURE = """
[figures.rate]
kind = "rate"
corpus = "c"
systems = [{ name = "ours", label = "Ours" }]
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    for split in ("dev", "test"):
        write(folder / f"c/{split}.tsv", f"source\tcompression\n{split} b c d e .\t{split} b\n")
    files = {
        "first.py": PLUGIN,
        "shift.py": "SHIFT = 1",
        "theirs.txt": "test\n",
        "paper.toml": PAPER + FIGURE,
    }
    for name, text in files.items():
        write(folder / name, text)
    compsuite.build(folder / "paper.toml", out=folder / "out")
    return folder


@pytest.fixture
def project(built, cli):
    """A copy of the built paper, in a folder under the working one."""
    return Path(shutil.copytree(built, "project"))


def edit(path, old, new):
    write(path, path.read_text(encoding="utf-8").replace(old, new))


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_a_copy_in_another_folder_gives_the_same_bytes(built, project, cli):
    assert cli("build", project / "paper.toml", "--out", "elsewhere")[0] == 0
    assert files("elsewhere") == files(built / "out")
    tables = {f"{name}.{suffix}" for name in ("main", "ablation") for suffix in ("tex", "csv")}
    assert set(files("elsewhere")) == {*tables, "rate.pdf", "references.bib", "written.txt"}
    width = re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", files("elsewhere")["rate.pdf"])[1]
    assert float(width) == pytest.approx(219 * 72 / 72.27, abs=0.01)


def test_when_another_member_wins_the_same_command_updates_every_table(project, cli):
    def winners():
        texts = [files(project / "out")[f"{n}.{s}"] for n in ("main", "ablation") for s in ("tex", "csv")]
        return {re.search(rb"[Oo]urs at free is first:(?:\\allowbreak{})?n=(\d)", text)[1] for text in texts}

    def ablation():
        return pd.read_csv(project / "out/ablation.csv")["c:free:token_f1"].tolist()

    assert (winners(), ablation()) == ({b"2"}, [100, 100])
    edit(project / "first.py", "self.n * SHIFT", "2 * self.n * SHIFT")
    assert cli("build", project / "paper.toml", "--out", project / "out")[0] == 0
    assert (winners(), ablation()) == ({b"1"}, [100, 66.7])


def test_no_run_takes_a_new_caption_and_runs_nothing(project, cli):
    before = files(project / "out/runs/main")
    write(project / "paper.toml", PAPER.replace("Old caption", "New").replace("tune =", "jobs = 2\ntune ="))
    assert cli("build", project / "paper.toml", "--out", project / "out", "--no-run")[0] == 0
    assert rb"\caption{New." in files(project / "out")["main.tex"]
    assert files(project / "out/runs/main") == before


@pytest.mark.parametrize(
    ("file", "old", "new", "section"),
    [
        ("first.py", "% 7", "% 5", "runs.main"),
        ("shift.py", "1", "2", "runs.main"),
        ("paper.toml", "[1, 2]", "[1, 3]", "runs.main"),
        ("c/dev.tsv", "dev b\n", "dev\n", "runs.main"),
        ("theirs.txt", "test", "b", "scores.theirs"),
    ],
)
def test_no_run_refuses_what_has_changed(project, file, old, new, section):
    edit(project / file, old, new)
    with pytest.raises(CompsuiteError, match=rf"\[{section}\]: .* changed since it ran"):
        compsuite.build(project / "paper.toml", out=project / "out", run=False)


def test_a_run_folder_repeats_itself_without_the_plug_in(project, monkeypatch):
    monkeypatch.chdir(project)
    Path("first.py").unlink()
    assert set(files("out/runs/main/repeat")) == {"experiment.toml", "first.py", "shift.py"}
    again, first = compsuite.run("out/runs/main/repeat/experiment.toml"), compsuite.Run.load("out/runs/main")
    assert again.manifest.systems == ["ours", "fixed"]
    assert again.outputs["text"].tolist() == first.outputs["text"].tolist() == ["test b"] * 2


@pytest.mark.parametrize("name", ["references.bib", "main.tex", "written.txt"])
def test_a_file_that_the_user_wrote_or_edited_is_not_replaced(project, name):
    write(project / "out" / name, "mine")
    with pytest.raises(CompsuiteError, match=f"{name} is your own"):
        compsuite.build(project / "paper.toml", out=project / "out")
    assert files(project / "out")[name] == b"mine"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "upgrade"),
        ("[tables.main]", "[table.main]", "Did you mean 'tables'"),
        ("[scores.theirs]", "[scores]", r"such as \[scores.main\]"),
        ("[tables.main]", '[tables."../x"]', "cannot name its own file"),
        ("tune =", "tuen =", r"\[runs.main\]: unknown key 'tuen'"),
        ('files = ["theirs.txt"]', "", r"\[scores.theirs\]: the key files is missing"),
        ("files =", "budget = 3\nfiles =", "bad budget"),
        ("files =", 'out = "x"\nfiles =', "unknown key 'out'"),
        ("caption", "captoin", r"\[tables.main\]: .* Did you mean 'caption'"),
        ("caption =", 'errors = "tag"\ncaption =', "errors takes no metrics"),
        ('kind = "rate"', 'kind = "pie"', r"\[figures.rate\]: bad kind"),
    ],
)
def test_a_bad_file_is_refused_before_any_work(cli, old, new, message):
    with pytest.raises(CompsuiteError, match=message):
        compsuite.build(write(Path("p.toml"), (PAPER + FIGURE).replace(old, new)), out="out")
    assert not Path("out").exists()


def test_the_example_has_what_its_article_reads():
    folder = Path(__file__).parents[2] / "examples/paper"
    paper, article = read_paper(folder / "paper.toml"), (folder / "article.tex").read_text(encoding="utf-8")
    assert re.findall(r"\\(?:input|includegraphics){(\w+)}", article) == [*paper.tables, *paper.figures]
