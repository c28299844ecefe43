"""No command harms an input or a user's file, and a fault of the disk is one line."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from compsuite import CompsuiteError, Run
from compsuite.core.files import replacing
from tests.helpers import write

PLUGIN = """
from pathlib import Path
import compsuite, spared_helper

@compsuite.register("mine")
class Mine(compsuite.Compressor):
    depends_on = [Path(__file__).parents[1] / "read_late.txt"]
    def __init__(self, words=""):
        self.words = words
    def fit(self, train, dev):
        if self.words == "drop-a-file":
            Path("out/notes").mkdir(parents=True)
            open("out/notes/mine.txt", "w").write("mine")
    def save(self, folder): (folder / "n").write_text("1")
    def load(self, folder): pass
    def compress(self, sentence, budget):
        open(self.depends_on[0]).close()
        return sentence.words[0]
"""
INPUTS = {
    "data/test.src": "a b c .\n",
    "data/test.ref": "a c .\n",
    "data/train.tsv": "source\treference\nd e f .\td .\n",
    "code/p.py": PLUGIN,
    "code/spared_helper.py": "",
    "read_late.txt": "",
    "words.txt": "the\n",
    "mine.txt": "a .\n",
    "e.toml": 'corpora = ["data"]\nplugins = ["code/p.py"]\nsystems = ["mine:words=words.txt"]\nparser = "none"\n',
}


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "spared_helper", raising=False)
    for name, text in INPUTS.items():
        write(tmp_path / "project" / name, text)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def contents(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts}


@pytest.mark.usefixtures("heavy")
def test_no_command_overwrites_an_input_by_any_path_or_from_any_folder(cli, project, monkeypatch):
    assert cli("run", "e.toml", "--out", "run")[0] == 0
    assert (
        cli("score", "--corpus", "data/test.src", "mine.txt", "--parser", "none", "--out", "scored")[0] == 0
    )
    assert cli("train", "lead", "--corpus", "data", "--out", "model")[0] == 0
    assert (
        cli("run", "--corpus", "data", "--system", "lead:model=model", "--parser", "none", "--out", "loaded")[
            0
        ]
        == 0
    )
    data = ["data", "data/test.src", "data/test.ref", "data/train.tsv"]
    code = ["code", "code/p.py", "code/spared_helper.py"]
    commands = {
        "run {p}/e.toml": [*data, *code, "e.toml", "."],
        "run --corpus {p}/data --system lead:model={p}/model": ["model", "model/rate.json"],
        "run --corpus {p}/run/sentences.jsonl --source-column words --system copy": ["run"],
        "score --corpus {p}/data {p}/mine.txt": [*data, "mine.txt"],
        "score --corpus {p}/data {p}/run/outputs.jsonl": ["run", "run/outputs.jsonl"],
        "train mine --corpus {p}/data --plugin {p}/code/p.py": [*data, *code],
        "train mine:words={p}/model/rate.json --corpus {p}/data --plugin {p}/code/p.py": ["model"],
        "baselines --corpus nw --plugin {p}/code/p.py": code,
        "export corpus --corpus {p}/data": data,
        "report {p}/run": [
            *data,
            *code,
            "e.toml",
            "words.txt",
            "read_late.txt",
            "run",
            "run/scores.csv",
            "run/table.tex",
        ],
        "report {p}/scored": ["model/rate.json", "mine.txt", "data/test.src", "data/test.ref"],
        "report {p}/loaded": ["model/rate.json", "model/system.json"],
    }
    before, elsewhere = contents(project), project.parent / "elsewhere"
    elsewhere.mkdir()
    for folder in (project, elsewhere):
        monkeypatch.chdir(folder)
        for command, targets in commands.items():
            for target in (project / name for name in targets):
                (link := elsewhere / "link").unlink(missing_ok=True)
                link.symlink_to(target)
                for out in (target, os.path.relpath(target), link):
                    status, _, error = cli(*command.format(p=os.path.relpath(project)).split(), "--out", out)
                    assert (status, "--out" in error, error.count("\n")) == (2, True, 1), (
                        command,
                        out,
                        error,
                    )
    assert contents(project) == before

    moved = project.rename(project.with_name("moved"))
    for name in ("data/test.ref", "e.toml", "code/p.py", "words.txt"):
        assert "would overwrite the input" in cli("report", moved / "run", "--out", moved / name)[2]
    for _ in range(2):
        assert cli("report", moved / "run", "--out", moved / "data" / "table.txt")[0] == 0


def test_export_overwrites_no_file(cli, project):
    write(project / "out" / "lengths.txt", "mine")
    assert cli("export", "corpus", "--corpus", "data", "--out", "out")[0] == 2
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [("lengths.txt", "mine")]


def test_a_file_put_into_out_while_training_stays(cli, project):
    assert (
        cli("train", "mine:words=drop-a-file", "--corpus", "data", "--plugin", "code/p.py", "--out", "out")[0]
        == 0
    )
    assert (Path("out/notes/mine.txt").read_text(), Path("out/n").read_text()) == ("mine", "1")


@pytest.mark.parametrize(
    "bad", ["x" * 300, "loop/x", "~no-such-user/x", "mine.txt/x"], ids=["long", "loop", "user", "file"]
)
@pytest.mark.parametrize(
    "command",
    ["run {}", "run --corpus {}", "run --plugin {}", "score --corpus data {}", "report {}", "compress a --plugin {}",
     "train lead --corpus data --out {}/y", "export corpus --corpus data --out {}/y"],
)  # fmt: skip
def test_a_bad_path_is_one_line(cli, project, command, bad):
    Path("loop").symlink_to("loop")
    code, out, error = cli(*command.format(bad).split())
    assert (code, out, error.count("\n")) == (2, "", 1), error


@pytest.mark.parametrize("number", [errno.EACCES, errno.ENOSPC])
@pytest.mark.parametrize("method", ["iterdir", "open", "mkdir"])
def test_a_file_that_cannot_be_read_or_written_is_one_line(cli, project, monkeypatch, method, number):
    def refuse(path, *arguments, **options):
        raise OSError(number, os.strerror(number), str(path))

    with monkeypatch.context() as patch:
        patch.setattr(Path, method, refuse)
        code, _, error = cli("score", "--corpus", "data", "mine.txt", "--parser", "none")
    assert (code, os.strerror(number) in error, error.count("\n")) == (2, True, 1), error


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "compsuite", "list"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, "No space" in done.stderr, done.stderr.count("\n")) == (2, True, 1)


@pytest.mark.parametrize("file", ["scores.csv", "manifest.json", "outputs.jsonl"])
def test_a_truncated_run_says_how_to_go_on_and_that_works(cli, project, file):
    command = ["score", "--corpus", "data", "mine.txt", "--parser", "none", "--out", "run"]
    cli(*command)
    whole = Path("run", file).read_bytes()
    for length in (0, 30, len(whole) - 70, len(whole) - 3):
        Path("run", file).write_bytes(whole[:length])
        with pytest.raises(CompsuiteError, match=r"is damaged .*run it again"):
            Run.load("run")
    assert cli(*command)[0] == cli("report", "run")[0] == 0


def test_a_model_says_how_to_go_on_from_a_truncated_record_and_ignores_litter(cli, project):
    train = ["train", "lead", "--corpus", "data", "--out", "model"]
    use = ["compress", "Old boats sank today.", "--system", "lead:model=model"]
    write(Path("model/.DS_Store"), "")
    assert cli(*train)[0] == 0
    write(Path("model/.DS_Store"), "")
    assert cli(*use)[0] == cli(*train)[0] == 0
    Path("model/system.json").write_text('{"format_ver')
    for command in (train, use):
        assert "delete the folder model, and train the model again" in cli(*command)[2]


def test_what_a_killed_write_left_goes_with_the_next_but_a_live_writes_stays(tmp_path):
    script = """if True:
        import os, pathlib, sys
        from compsuite.core.files import replacing
        with replacing(pathlib.Path(sys.argv[1])) as new:
            new.mkdir()
            os._exit(9)
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "run"])
    write(tmp_path / ".run.my_notes" / "a.txt", "mine")
    assert len(list(tmp_path.iterdir())) == 2

    with replacing(tmp_path / "run") as outer:
        write(outer / "outer", "")
        with replacing(tmp_path / "run") as inner:
            write(inner / "inner", "")
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".run.my_notes", "a.txt", "outer", "run"]


@pytest.mark.parametrize(
    ("version", "message"), [('"one"', "must be a number"), ('"2"', "upgrade"), ("true", "must be a number")]
)
def test_a_version_that_is_not_ours_says_why(cli, tmp_path, version, message):
    assert message in cli("run", write(tmp_path / "e.toml", f"format_version = {version}"))[2]
