import errno
import json
from pathlib import Path

import pandas as pd
import pytest

import compsuite
from compsuite import CompsuiteError, Run
from tests.helpers import write
from tests.processes import calls


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_folder_has_the_documented_files_and_columns():
    run = compsuite.run(systems=["copy", "lead", "random"], seeds=3, out="run")
    header = "corpus,slice,budget,system,metric,mean,sd,runs,sentences,failed,off_budget,relaxed"
    assert Path("run/summary.csv").read_text().split("\n")[0] == header
    first = json.loads(Path("run/outputs.jsonl").read_text().split("\n")[0])
    assert (
        ",".join(first)
        == "corpus,budget,system,seed,id,keep,text,status,relaxed,objective,seconds,error,backend,"
        "bound,nodes,infeasible,incumbents,solving_seconds"
    )
    assert {"manifest.json", "table.csv", "table.tex"} <= set(contents("run"))

    summary = pd.read_csv("run/summary.csv").query("metric == 'ngram2_f1'").set_index(["slice", "system"])
    assert summary.loc["all", "runs"].to_dict() == {"copy": 1, "lead": 1, "random": 3}
    assert summary.loc["all", "off_budget"].to_dict() == {"copy": 90, "lead": 0, "random": 0}
    for name, members in {
        "deep": run.sentences.query("depth >= 8"),
        "long": run.sentences.query("length >= 28"),
    }.items():
        by_seed = (
            run.scores[run.scores["id"].isin(members["id"])]
            .query("system == 'random'")
            .groupby("seed")["ngram2_f1"]
            .mean()
        )
        row = summary.loc[name, "random"]
        assert (row["mean"], row["sd"], row["sentences"]) == pytest.approx(
            (by_seed.mean(), by_seed.std(), len(members))
        )


def test_a_run_opens_as_it_was_saved(tmp_path):
    corpus = write(tmp_path / "None.tsv", "id\ttext\treference\n007\tNA null\tNA\nNA\tNone b\tNone\n")
    saved = compsuite.score(corpus, write(tmp_path / "NA.txt", "NA\nother\n"), out="run")
    loaded = Run.load("run")
    assert loaded.outputs[["system", "id", "text"]].to_numpy().tolist() == [
        ["NA", "007", "NA"],
        ["NA", "NA", "other"],
    ]
    pd.testing.assert_frame_equal(loaded.scores, saved.scores)
    pd.testing.assert_frame_equal(loaded.summary, saved.summary)


def test_a_folder_with_anything_but_a_run_is_refused(corpus, counting, tmp_path):
    compsuite.run(corpora=corpus, systems="lead", out="run")
    compsuite.run(corpora=corpus, systems="copy", out="run")
    assert [Run.load(folder).manifest.systems for folder in ("run", "run.1")] == [["copy"], ["lead"]]
    for stranger in (
        write(tmp_path / "run" / "notes.txt", "mine"),
        write(tmp_path / "other" / "summary.csv", "mine"),
    ):
        with pytest.raises(CompsuiteError, match=stranger.name):
            compsuite.run(corpora=corpus, plugins=counting, systems="counting", out=stranger.parent)
        assert (stranger.read_text(), calls()) == ("mine", [])


@pytest.mark.parametrize("method", ["write_text", "replace"])
def test_a_failed_write_leaves_the_earlier_run_whole(corpus, tmp_path, monkeypatch, method):
    compsuite.run(corpora=corpus, systems="lead", out="runs/one")
    before, real = contents("runs/one"), getattr(Path, method)

    def full_disk(path, *arguments, **options):
        if path.name in ("manifest.json", "new"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, full_disk)
    with pytest.raises(CompsuiteError, match="No space"):
        compsuite.run(corpora=corpus, systems="copy", out="runs/one")
    assert contents("runs/one") == before
    assert [path.name for path in (tmp_path / "runs").iterdir() if path.is_dir()] == ["one"]


def test_damaged_and_newer_runs_are_refused(corpus):
    compsuite.run(corpora=corpus, systems="lead", out="run")
    scores, manifest = Path("run/scores.csv"), Path("run/manifest.json")
    scores.write_text("".join(scores.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(CompsuiteError, match="damaged"):
        Run.load("run")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(CompsuiteError, match="upgrade"):
        Run.load("run")


@pytest.mark.usefixtures("heavy")
def test_a_trained_model_needs_no_training_data(corpus, tmp_path):
    with pytest.raises(CompsuiteError, match="--train-corpus"):
        compsuite.run(corpora=corpus, systems="td-lambda")
    compsuite.train("td-lambda:episodes=5", "demo", "model", seed=1)
    loaded = compsuite.run(corpora=corpus, systems="td-lambda:model=model", seeds=3)
    fitted = compsuite.run(corpora=corpus, systems="td-lambda:episodes=5,seed=1", train_corpus="demo")
    columns = ["seed", "keep", "objective"]
    pd.testing.assert_frame_equal(loaded.outputs[columns], fitted.outputs[columns])

    with pytest.raises(CompsuiteError, match="holds a td-lambda model"):
        compsuite.run(corpora=corpus, systems="lead:model=model")
    (tmp_path / "model" / "reward.json").write_text("{}")
    with pytest.raises(CompsuiteError, match="has changed"):
        compsuite.run(corpora=corpus, systems="td-lambda:model=model")
    write(tmp_path / "model" / "notes.txt", "mine")
    with pytest.raises(CompsuiteError, match=r"notes\.txt"):
        compsuite.train("lead", "demo", "model")


@pytest.mark.usefixtures("heavy")
def test_a_model_opens_without_the_arpa_file_that_it_was_trained_with(corpus, tmp_path):
    arpa = write(tmp_path / "lm.arpa", "ngram 1=3\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 boats\n\\end\\\n")
    fitted = compsuite.run(corpora=corpus, systems="clarke-lapata:lm=lm.arpa", train_corpus="demo")
    compsuite.train("clarke-lapata:lm=lm.arpa", "demo", "model")
    arpa.unlink()
    loaded = compsuite.run(corpora=corpus, systems="clarke-lapata:model=model")
    assert loaded.outputs["objective"].tolist() == fitted.outputs["objective"].tolist()
