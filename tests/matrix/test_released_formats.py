"""tests/data/format-1 was written by the first release. It must keep opening: never write it again."""

import shutil
from pathlib import Path

import pandas as pd

import compsuite

STORED = Path(__file__).parents[1] / "data" / "format-1"


def test_a_format_1_run_opens_whole():
    run = compsuite.Run.load(STORED / "run")
    pd.testing.assert_frame_equal(run.summary, pd.read_csv(STORED / "run" / "summary.csv"), check_dtype=False)
    assert len(run.attention) == 2
    assert "td-lambda:model=models/td-lambda" in compsuite.report(run)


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
