import math
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from compsuite import CompsuiteError, report
from compsuite.cli.report import report as command
from tests.reports.runs import every_kind, make_run, sheet


@pytest.fixture
def folder(tmp_path):
    make_run({"a": 0.1, "b": 0.2}).save(tmp_path / "run")
    return tmp_path / "run"


def test_a_folder_reports_as_its_run_does(tmp_path):
    run = every_kind()
    expected = report(run, examples=2, baseline="copy")
    run.save(tmp_path / "run")
    assert report([str(tmp_path / "run")], examples=2, baseline="copy") == expected


def test_runs_merge_into_the_table_of_one_run():
    parts = make_run({"a": 0.1, "b": 0.2}), make_run({"b": 0.2, "c": 0.3})
    assert report(*parts, baseline="a") == report(make_run({"a": 0.1, "b": 0.2, "c": 0.3}), baseline="a")


def test_one_budget_of_a_run_can_be_shown_alone():
    free, gold = make_run({"a": 0.1}), make_run({"a": 0.2}, budget="gold")
    assert report(free, gold, budgets=["gold"]) == report(gold)
    with pytest.raises(CompsuiteError, match=r"gold-max.*free, gold"):
        report(free, gold, budgets=["gold-max"])


def test_a_system_with_other_outputs_gets_a_row_of_its_own(tmp_path):
    later = make_run({"a": 0.4})
    later.save(tmp_path / "later")
    table = sheet([make_run({"a": 0.1}), later])
    assert list(table.index) == ["a (run 1)", "a (later)"]
    assert table.loc["a (later)", "ngram1_f1"] == sheet(later).loc["a", "ngram1_f1"]


def test_a_run_without_a_parser_takes_the_others_depths():
    unparsed = make_run({"a": 0.1}, parser=None)
    unparsed.sentences["depth"] = math.nan
    assert report(unparsed, make_run({"b": 0.2})) == report(make_run({"a": 0.1, "b": 0.2}))


@pytest.mark.parametrize(
    ("difference", "message"),
    [
        ({"count": 20}, "toy test sentences is 30 against 20"),
        ({"hash": "abc"}, "hash of the toy test data is 00000000001e against abc"),
        ({"rouge_tokens": "ascii"}, "ROUGE tokeniser for toy is unicode against ascii"),
        ({"parser": "other"}, "parser for toy is toy-parser 1.0 against other"),
    ],
)
def test_runs_on_other_data_or_settings_are_refused_with_the_difference(difference, message):
    with pytest.raises(CompsuiteError, match=message):
        report(make_run({"a": 0.1}), make_run({"b": 0.1}, **difference))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "pdf"}, "unknown format 'pdf'; use one of: text, csv"),
        ({"metrics": ["f1"]}, "unknown metric 'f1'; use one of: ngram1_f1"),
        ({"baseline": "c"}, "unknown baseline 'c'; use one of: a, b"),
        ({"slices": ["short"]}, "unknown slice 'short'; use one of: all, deep, long"),
        ({"examples": -1}, "--examples cannot be -1"),
        ({"resamples": 10**9}, "--resamples cannot be"),
        ({"format": "plots"}, "give --out a folder"),
    ],
)
def test_bad_options_say_what_to_do(folder, options, message):
    with pytest.raises(CompsuiteError, match=message):
        report(folder, **options)


@pytest.mark.parametrize("runs", [(), (None,), ("no-such-folder",)])
def test_only_runs_can_be_reported(runs):
    with pytest.raises(CompsuiteError, match="give "):
        report(*runs)


@pytest.mark.parametrize(
    "name", ["run/summary.csv", "run/table.tex", "link", "run", "data.jsonl", "data.jsonl/x"]
)
def test_out_never_replaces_a_run_or_its_corpus(folder, name):
    corpus = folder.parent / "data.jsonl"
    corpus.write_text("mine")
    (folder.parent / "link").symlink_to(folder / "scores.csv")
    run = make_run({"a": 0.1})
    run.manifest.inputs.append(str(corpus))
    before = {path: path.read_bytes() for path in [corpus, *folder.iterdir()]}
    with pytest.raises(CompsuiteError, match="--out"):
        report(run, out=folder.parent / name)
    assert {path: path.read_bytes() for path in [corpus, *folder.iterdir()]} == before


def test_the_command_prints_or_writes_what_report_returns(folder):
    app, out = typer.Typer(), folder.parent / "paper" / "table.tex"
    app.command()(command)
    flags = "--format latex --metric exact --metric rate --slice long --baseline a --intervals"
    flags += " --resamples 200 --examples 1"
    options = {"metrics": ["exact", "rate"], "slices": ["long"], "baseline": "a", "intervals": True}
    expected = report(folder, format="latex", resamples=200, examples=1, **options)
    assert CliRunner().invoke(app, [str(folder), *flags.split()]).stdout == expected
    assert CliRunner().invoke(app, [str(folder), *flags.split(), "--out", str(out)]).stdout == ""
    assert out.read_text(encoding="utf-8") == expected


def test_tables_load_no_plotting_library(folder):
    code = "import sys, compsuite; compsuite.report(sys.argv[1], format='latex'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, folder], text=True).split()
    assert not {"matplotlib", "jinja2", "torch", "compsuite.corpora"} & set(modules)
