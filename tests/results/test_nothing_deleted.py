"""A second command into a folder never loses the first one's results."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, strategies

import compsuite
from compsuite import Run
from compsuite.results.sheets import shielded, unshielded
from tests.helpers import write
from tests.reports.runs import change, make_run

SCORE = "score --parser none --out s --corpus"


@pytest.fixture(autouse=True)
def _files(workspace):
    write(Path("c.tsv"), "source\treference\na b c\ta c\nd e f\td\n")
    write(Path("other.tsv"), "source\treference\ng h\tg\ni j\tj\n")
    for name in ("A", "x/pred", "net_0", "net_1"):
        write(Path(f"{name}.txt"), "a\nd\n")
    for name in ("B", "y/pred", "net_2", "net", "y/net_0"):
        write(Path(f"{name}.txt"), "b\ne\n")


def outputs(folder):
    return set(Run.load(folder).outputs[["corpus", "system", "seed", "id", "text"]].itertuples(index=False))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("c.tsv A.txt", "other.tsv A.txt"),
        ("c.tsv A.txt", "c.tsv A.txt --limit 1"),
        ("c.tsv x/pred.txt", "c.tsv y/pred.txt"),
        ("c.tsv --runs net_0.txt net_1.txt", "c.tsv net.txt"),
        ("c.tsv --runs net_0.txt net_1.txt", "c.tsv --runs y/net_0.txt"),
    ],
)
def test_a_folder_whose_outputs_would_go_is_moved_aside(cli, first, second):
    cli(*SCORE.split(), *first.split())
    Path("s.1").mkdir()
    before = outputs("s")
    code, _, error = cli(*SCORE.split(), *second.split())
    assert (code, "s held other results or an edited table, and was moved to s.2\n" in error) == (0, True)
    assert outputs("s.2") == before != outputs("s")


def test_a_run_moves_another_aside_and_replaces_only_one_that_it_holds(cli):
    cli(*SCORE.split(), "c.tsv", "A.txt")
    for systems in (["lead"], ["lead"], ["lead", "copy"], ["copy"]):
        compsuite.run(corpora="c.tsv", systems=systems, parser="none", out="s")
    found = {path.name: Run.load(path).manifest.systems for path in Path().glob("s*")}
    assert found == {"s": ["copy"], "s.1": ["A"], "s.2": ["lead", "copy"]}


def test_a_failed_output_is_replaced_but_a_figure_of_another_metric_is_not():
    change(make_run({"a": 0.1}), "a", [0], failed=1, error="slow", text="").save("s")
    make_run({"a": 0.1}).save("s")
    assert not Path("s.1").exists()
    (plain := make_run({"a": 0.1})).manifest.metrics.pop("exact")
    plain.save("s")
    assert "exact" in Run.load("s.1").manifest.metrics


def test_a_run_without_the_tuning_moves_a_tuned_one_aside():
    grid = {"systems": [{"name": "random", "seed": [1, 2]}], "limit": 2, "out": "s"}
    for tune in ("ngram2_f1", "ngram2_f1", None):
        compsuite.run(**grid, tune=tune)
    assert [str(path) for path in Path().glob("s*/tuning.csv")] == ["s.1/tuning.csv"]


@pytest.mark.parametrize(
    ("change", "timeout", "replaced"),
    [({}, 20, True), ({}, 60, True), ({}, 0.02, False), ({"status": "feasible"}, 20, False),
     ({"seconds": 2.0}, 20, False), ({"bound": 9.0}, 20, False)],
)  # fmt: skip
def test_proved_optima_and_their_times_are_never_replaced_by_others(change, timeout, replaced):
    def save(timeout, **change):
        run = make_run({"a": 0.1}, count=3)
        proved = {"backend": "cpsat", "status": "optimal", "objective": 3.0, "bound": 3.0, "seconds": 1.0}
        run.outputs = run.outputs.assign(**proved | change)
        run.manifest = run.manifest.but(timeout=timeout)
        run.save("s")

    save(20)
    save(timeout, **change)
    assert Path("s.1").exists() != replaced


def test_other_figures_of_the_same_metric_move_the_folder_aside():
    metric = "import compsuite\ncompsuite.register_metric('n')(lambda pair: int(open('n').read()))"
    for n in "112":
        Path("n").write_text(n)
        compsuite.score("c.tsv", ["A.txt"], parser="none", plugins=write(Path("m.py"), metric)).save("s")
    assert {path.name: Run.load(path).scores["n"][0] for path in Path().glob("s*")} == {"s": 2, "s.1": 1}


def test_runs_add_seeds_to_a_row(cli):
    cli(*SCORE.split(), "c.tsv", "--runs", "net_0.txt", "net_1.txt")
    cli(*SCORE.split(), "c.tsv", "--runs", "net_2.txt")
    assert set(Run.load("s").summary[["system", "runs"]].itertuples(index=False)) == {("net", 3)}
    assert not Path("s.1").exists()


def test_a_damaged_run_is_moved_aside(cli):
    cli(*SCORE.split(), "c.tsv", "A.txt")
    before = Path("s/outputs.jsonl").read_bytes()
    Path("s/attention.jsonl").unlink()
    assert cli(*SCORE.split(), "c.tsv", "B.txt")[0] == 0
    assert Path("s.1/outputs.jsonl").read_bytes() == before


def test_commands_that_write_one_folder_take_turns(start):
    processes = [start(*SCORE.split(), "c.tsv", f"{name}.txt") for name in ("A", "B", "net")]
    assert [process.wait(120) for process in processes] == [0, 0, 0]
    assert sorted(Run.load("s").manifest.systems) == ["A", "B", "net"]


def test_a_manifest_that_lacks_any_key_opens_or_is_one_line(cli):
    make_run({"a": 0.1}, count=3).save("s")
    whole = json.loads(Path("s/manifest.json").read_bytes())
    parts = [whole, whole["corpora"]["toy"], whole["rows"][0], whole["metrics"]["exact"], whole["libraries"]]
    refused = 0
    for part, key in [(each, key) for each in parts for key in each]:
        value = part.pop(key)
        Path("s/manifest.json").write_text(json.dumps(whole))
        code, _, error = cli("report", "s", "--slice", "all")
        assert (code, error.count("\n"), "is damaged" in error) in [(0, 0, False), (2, 1, True)], key
        part[key], refused = value, refused + bool(code)
    assert refused > 15


def test_every_csv_keeps_a_formula_as_text_and_reads_back_as_typed():
    write(Path("=c.tsv"), "id\tsource\treference\n=1+1\ta b\ta\n'=2\tc d\td\n@bad\te f\tg\n")
    saved = compsuite.score("=c.tsv", {"+x;=y": ["a", "c"]}, skip_bad=True, parser="none", out="s")
    sheets = list(Path("s").glob("*.csv"))
    assert len(sheets) == 4
    for file in sheets:
        cells = pd.read_csv(file, dtype=str, keep_default_na=False).to_numpy().ravel()
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@")) or ";=" in cell], file
    pd.testing.assert_frame_equal(Run.load("s").scores, saved.scores)
    assert list(saved.scores["id"]) == ["=1+1", "'=2"]


@given(strategies.text("='\"+-@; a", max_size=6))
def test_shielding_can_be_undone(text):
    assert unshielded(shielded(text)) == text
