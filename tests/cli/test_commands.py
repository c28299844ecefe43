import inspect
import subprocess
import sys

import pytest
import typer

import compsuite
from compsuite import Run
from compsuite.cli.app import app
from compsuite.matrix.experiment import Experiment, settings_of
from compsuite.systems import catalogue
from tests.helpers import means, write


def test_the_default_run_prints_the_demo_table_with_no_parser_or_download(
    cli, monkeypatch, tmp_path, workers
):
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
    assert cli("report", "runs/demo", "--slice", "all")[1] == out
    assert "deep (" in cli("report", "runs/demo")[1]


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
    assert imported.isdisjoint({"numpy", "pandas", "torch"})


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
        ("run --limit many", "bad limit"),
        ("run --timeout nan", "bad timeout"),
        ("run --device tpu", "'cuda'"),
        ("run --sytem lead", "Did you mean '--system'?"),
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
        ("run --limit 2 --limit 3", "--limit is given 2 times"),
        ("score --corpus demo --corpus nw a.txt", "--corpus is given 2 times"),
        ("score --corpus demo --budget free --budget=gold a.txt", "--budget is given 2 times"),
        ("report a --baseline x --baseline y", "--baseline is given 2 times"),
        ("compress a --budget tokens=1 --budget chars=9", "--budget is given 2 times"),
        ("export problems --system thadani --system mcdonald", "--system is given 2 times"),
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


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_during_an_import_is_one_line(module, tmp_path):
    script = f"""if True:
        import signal, sys
        from compsuite.cli import main

        class Interrupter:
            def find_spec(self, name, *rest):
                if name == "{module}":
                    try:
                        signal.raise_signal(signal.SIGINT)
                    except KeyboardInterrupt:
                        raise ImportError("as compiled modules report it") from None

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.meta_path.insert(0, Interrupter())
        main(["run"])
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (130, "compsuite: interrupted\n")


def test_a_setting_is_a_flag_a_keyword_and_a_key(cli):
    usage, keywords = cli("run", "--help")[1], inspect.signature(compsuite.run).parameters
    for setting in settings_of("run"):
        flag = setting.metadata["flag"].name.replace("/", " / ")
        assert (f"  {flag} " in usage, setting.name in keywords) == (True, True)
    assert {setting.name for setting in settings_of("run")} == vars(Experiment()).keys() - {"name"}
    with pytest.raises(TypeError, match=r"no keyword 'seed'\. Did you mean 'seeds'"):
        compsuite.run(seed=1)
    with pytest.raises(TypeError, match="no keyword 'jobs'"):
        compsuite.score("demo", "a.txt", jobs=2)


@pytest.mark.parametrize(
    "name",
    "run baselines score report compress train check export_corpus export_problems export_ratings".split(),
)
def test_a_command_has_the_keywords_and_defaults_of_its_function(name):
    command = typer.main.get_command(app)
    for word in name.split("_"):
        command = command.commands[word]
    flags = {each.name: each.default for each in command.params}
    keywords = inspect.signature(getattr(compsuite, name)).parameters.values()
    for keyword in keywords:
        if keyword.default is not keyword.empty and (name, keyword.name) != ("baselines", "systems"):
            assert flags[keyword.name] in (None, keyword.default)


def test_none_stands_for_a_settings_default():
    text = "Well, the mayor opened a new bridge."
    assert compsuite.compress(text, guards=None, keep=None) == compsuite.compress(text) != text
