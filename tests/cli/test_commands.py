import subprocess
import sys

import pytest

from compsuite import Run
from compsuite.systems import catalogue
from tests.helpers import means, write


def test_the_default_run_prints_the_demo_table_with_no_parser_or_download(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("COMPSUITE_MIRROR", str(tmp_path / "nowhere"))
    code, out, _ = cli("run", "--parser", "absent_parser", "--limit", 20)
    assert code == 0
    assert "only shows the workings" in out
    run = Run.load("runs/demo")
    assert {"copy", "lead", "random", "clarke-lapata", "td-lambda", "td-lambda-exact"} <= set(
        run.outputs["system"]
    )
    assert run.scores.query("system != 'copy'")["off_budget"].sum() == 0
    assert means(run, "td-lambda")["ngram2_f1"] > means(run, "random")["ngram2_f1"] + 3
    assert cli("report", "runs/demo")[1] == out


@pytest.mark.parametrize(
    ("kind", "name"),
    [("systems", "td-lambda"), ("corpora", "nw"), ("metrics", "rougeL_r_trunc"), ("experiments", "solvers")],
)
def test_list(cli, kind, name):
    code, out, _ = cli("list", kind)
    assert code == 0
    assert name in [line.split()[0] for line in out.splitlines()]
    assert cli("list", "--", kind)[1] == out


@pytest.mark.parametrize("arguments", ["--help", "list systems"])
def test_quick_commands_load_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "compsuite", *arguments.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"numpy", "pandas", "pydantic", "torch"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run nwe", "use one of: " + ", ".join(catalogue.EXPERIMENTS)),
        ("run --system led", "use one of: copy, lead"),
        ("run --system td-lambda:epochs=3", "use one of: episodes"),
        ("run --system lead:model=nowhere", "compsuite train"),
        ("run --corpus nww", "use one of: demo, nw"),
        ("run --budget half", "use one of: free, gold"),
        ("run --budget rate=1.5", "impossible budget"),
        ("run --seeds 0", "bad seeds"),
        ("run --limit many", "--limit"),
        ("run --timeout nan", "bad timeout"),
        ("run --device tpu", "'cuda'"),
        ("run --sytem lead", "use one of: --corpus, --system"),
        ("run --plugin nowhere.py", "does not exist"),
        ("run --plugin bad.py", "bad.py failed at line 2"),
        ("run --out bad.py", "is a file"),
        ("run --out bad.py/run", "cannot create"),
        ("run --system clarke-lapata:lm=bad.py", "ARPA"),
        (
            "run --corpus c.tsv --system td-lambda --train-corpus demo --parser absent_parser",
            "spacy download",
        ),
        ("run --corpus c.tsv --system td-lambda", "--train-corpus"),
        ("walk", "use one of: run, baselines, score"),
        ("list colours", "use one of: systems"),
        ("score --corpus demo nowhere.txt", "cannot read nowhere.txt"),
        ("train copy --corpus demo --out model", "nothing to learn"),
        ("report nowhere", "not a run folder"),
    ],
)
def test_bad_input_exits_2_with_one_line(cli, tmp_path, arguments, message):
    write(tmp_path / "bad.py", "x = 1\nimport absent_module\n")
    write(tmp_path / "c.tsv", "text\treference\na b\ta\n")
    code, out, error = cli(*arguments.split())
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not (tmp_path / "runs").exists()
