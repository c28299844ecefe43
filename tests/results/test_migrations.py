"""tests/data/format-* were written by releases. They must keep opening: never write them again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import compsuite
from tests.reports.runs import sheet

STORED = Path(__file__).parents[1] / "data" / "format-1"


def test_a_format_1_run_opens_whole():
    run = compsuite.Run.load(STORED / "run")
    pd.testing.assert_frame_equal(run.summary, pd.read_csv(STORED / "run" / "summary.csv"), check_dtype=False)
    assert len(run.attention) == 2
    assert "td-lambda:model=models/td-lambda" in compsuite.report(run)


@pytest.mark.usefixtures("heavy")
def test_a_format_1_experiment_and_its_models_give_the_stored_outputs(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    columns = ["system", "seed", "id", "keep", "status"]
    now, then = compsuite.run("experiment.toml").outputs, compsuite.Run.load("run").outputs
    # td-lambda's model is its reward. That release's search for the best mask was weaker.
    searched = then["system"].str.startswith("td-lambda")
    pd.testing.assert_frame_equal(now[columns][~searched], then[columns][~searched])
    assert (now["objective"] >= then["objective"] - 1e-9)[searched].tolist() == [True, True]


def test_a_format_1_run_gets_the_solvers_columns():
    assert "gap" in compsuite.report(STORED / "run", metrics=["gap"], format="csv").partition("\n")[0]


def test_a_format_1_run_with_every_origin_opens_and_is_saved_in_todays_format():
    run = compsuite.Run.load(STORED / "origins")
    found = {row.name: (row.origin, row.training.data) for row in run.manifest.rows}
    assert found == {
        "lead": ("run", "demo"),
        "compact": ("run", "google"),
        "'=mine": ("scored", "unknown"),
    }
    assert run.manifest.metrics["gap (plug-in)"].kind == "plug-in"
    assert list(run.table("gap (plug-in)")["gap (plug-in)"]) == [7, 7, 7]
    pd.testing.assert_frame_equal(compsuite.Run.load(run.save("new").folder).scores, run.scores)


def test_a_format_1_layout_opens():
    assert "Ours" in compsuite.report(STORED / "origins", layout=STORED / "layout.toml")


def test_a_format_2_run_opens_whole_and_its_priced_rows_never_pass_for_new_ones():
    folder = STORED.with_name("format-2")
    old = compsuite.Run.load(folder / "run")
    pd.testing.assert_frame_equal(old.summary, pd.read_csv(folder / "run" / "summary.csv"), check_dtype=False)
    new = compsuite.run(
        plugins=folder / "longest.py", systems=["longest", "lead"], budgets="mean-gold", limit=6
    )
    table = sheet([old, new], budgets=["mean-gold"], baseline="lead", slices=["all"])
    assert list(table["kind"]) == ["system", "system", "own-lengths"]
    assert list(table.index) == ["lead", "longest (run 2)", f"longest ({old.folder})"]
    assert table.iloc[2][["best", "ngram1_f1:p"]].tolist() == ["", ""]
    assert set(sheet(old, budgets=["mean-tokens=8"])["kind"]) == {"own-lengths"}


def test_a_format_3_run_opens_whole():
    folder = STORED.with_name("format-3") / "run"
    run = compsuite.Run.load(folder)
    pd.testing.assert_frame_equal(run.summary, pd.read_csv(folder / "summary.csv"), check_dtype=False)
    assert list(sheet(run, budgets=["exact=5"], baseline="lead", slices=["all"]).index) == ["lead", "random"]
