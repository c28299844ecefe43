"""Sheets as they are written, and as raters send them back."""

import csv
from pathlib import Path

import pandas as pd
import pytest

from compsuite import CompsuiteError, export_ratings, report
from compsuite.api.rating_files import read_ratings
from tests.helpers import write
from tests.reports.runs import change, make_run, sheet

SYSTEMS = {"quokka": 0.1, "wombat": 0.3, "dingo": 0.3}


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def fill(path):
    frame = read(path)
    frame = frame.assign(
        grammar=1 + frame["output"].str.len() % 5, meaning=1 + frame["output"].str.count(" ") % 5
    )
    frame.to_csv(path, index=False)
    return frame.astype(str)


@pytest.fixture(scope="module")
def run():
    return make_run(SYSTEMS, seeds=2, count=8)


@pytest.fixture
def folder(run, tmp_path):
    export_ratings(run, out=tmp_path / "ratings", sample=5, raters=2)
    return tmp_path / "ratings"


def test_a_sheet_has_the_reference_and_each_first_output_once(run, folder):
    key, first, second = (read(folder / f"{name}.csv") for name in ("key", "rater1", "rater2"))
    assert key.groupby("system")["id"].nunique().to_dict() == dict.fromkeys([*SYSTEMS, "reference"], 5)
    outputs = run.outputs.query("seed == 0").merge(run.sentences).query("id in @key.id")
    texts = {*outputs["text"], *outputs["reference_texts"].str[0]}
    assert sorted(first["output"]) == sorted(second["output"]) == sorted(texts)
    assert len(first) == 15
    assert list(first["item"]) != list(second["item"])
    assert set(first["grammar"]) == set(first["meaning"]) == {""}
    assert "1 (worst) to 5 (best)" in first["instructions"][0]


def test_a_sheet_gives_away_no_system_by_name_or_by_order(tmp_path):
    """It is the same to the byte whichever system made which output, and each is as often in each place."""
    shares = [0.2, 0.3, 0.4]
    for name, systems in {"one": zip(SYSTEMS, shares), "two": zip(SYSTEMS, shares[::-1])}.items():
        export_ratings(make_run(dict(systems), count=40), out=tmp_path / name, raters=10)
    sheets = sorted((tmp_path / "one").glob("rater*"))
    for path in sheets:
        assert path.read_bytes() == (tmp_path / "two" / path.name).read_bytes()
        assert not any(word in path.read_text("utf-8") for word in [*SYSTEMS, "reference"])
    rows = pd.concat(map(read, sheets))
    rows = rows.assign(place=rows.groupby(["rater", "source"]).cumcount().to_numpy())
    rows = rows.merge(read(tmp_path / "one" / "key.csv"), on="item")
    places = pd.crosstab(rows["system"], rows["place"], normalize="index")
    assert places.to_numpy() == pytest.approx(1 / 4, abs=0.07)


def test_neither_spacing_nor_capitals_give_the_reference_away_and_no_text_is_a_formula(tmp_path):
    run = make_run({"a": 0}, count=2, words=["=1+1", "it", "."])
    run.outputs["text"] = run.outputs["text"].str.replace(" .", ".")
    run.sentences["reference_texts"] = [[text.upper()] for [text] in run.sentences["reference_texts"]]
    change(run, "a", [1], keep=None, text="")
    rows = read(export_ratings(run, out=tmp_path / "out", raters=1)[0])
    assert (len(rows), "(no words)" in set(rows["output"])) == (3, True)
    assert not rows[["source", "output"]].stack().str.contains("^=|IT").any()


def test_the_command_writes_only_a_new_folder(run, cli):
    run.save("run")
    assert cli("export", "ratings", "run", "--system", "quokka", "--sample", 2, "--out", "r")[0] == 0
    assert set(read("r/key.csv")["system"]) == {"quokka", "reference"}
    fill("r/rater1.csv")
    before = Path("r/rater1.csv").read_bytes()
    for arguments, message in {
        "export ratings run --out r": "choose another --out",
        "report run --ratings r --out r/rater1.csv": "would overwrite the input",
        "export ratings run --out s --raters 0": "--raters cannot be 0",
        "export ratings run --out s --system DP": "no outputs to rate",
        "export ratings run --out s --corpus nw": "unknown corpus",
        "report run --metric rating:grammar": "give --ratings",
    }.items():
        code, _, error = cli(*arguments.split())
        assert (code, message in error) == (2, True), error
    assert Path("r/rater1.csv").read_bytes() == before
    assert cli("report", "run", "--ratings", "r")[1] == report(run, ratings="r")


SAVED = {
    "semicolons": lambda f: f.to_csv(index=False, sep=";", lineterminator="\r\n"),
    "tabs": lambda f: f.to_csv(index=False, sep="\t"),
    "decimal commas": lambda f: f.assign(grammar=f["grammar"] + ",0").to_csv(index=False, sep=";"),
    "all quoted": lambda f: "\ufeff" + f.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "a title": lambda f: "My ratings,,\n\n" + f.rename(columns=str.upper).to_csv(index=False) + ",,,\n",
    "an index": lambda f: f.sort_values("output").iloc[:, ::-1].to_csv(),
    "few columns": lambda f: f[["item", "grammar", "meaning"]].to_csv(index=False),
    "comments": lambda f: (
        f.assign(comment="2 words,\nlost").rename(columns={"grammar": "Grammar (1-5)"}).to_csv()
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_sheet_reads_alike_however_it_is_saved(folder, save):
    def ratings():
        return sorted(read_ratings(folder).drop(columns="where").to_numpy().tolist())

    filled, expected = fill(folder / "rater1.csv"), ratings()
    (folder / "rater1.csv").write_text(save(filled), encoding="utf-8", newline="")
    assert (ratings(), len(expected)) == (expected, 2 * 4 * 5)


def test_a_sheet_that_is_partly_filled_or_saved_twice_counts_each_rating_once(run, folder):
    filled = fill(folder / "rater1.csv")
    filled.loc[6:, ["grammar", "meaning"]] = ["", "n/a"]
    filled.to_csv(folder / "rater1.csv", index=False)
    filled.to_csv(folder / "rater1 (copy).csv", index=False)
    key = read(folder / "key.csv").merge(filled[:6], on="item").astype({"grammar": int})
    found = sheet(run, ratings=folder, metrics=["rating:grammar"])["rating:grammar"].astype(float)
    assert found.to_dict() == key.groupby("system")["grammar"].mean().to_dict()
    text = " ".join(report(run, ratings=folder, slices=["all"]).split())
    assert "over 2 rated sentences" in text
    assert "No output has two raters" in text


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("grammar", "6", "rater1.csv, line 3: the grammar rating '6' is not from 1 to 5"),
        ("meaning", "3-4", "line 3: the meaning rating '3-4' is not a number"),
        ("meaning", "good", "is not a number"),
        ("item", "x123", "line 3: the item 'x123' is not in"),
        ("item", "", "line 3: the grammar rating .* has no item"),
        ("output", "other words", "line 3: the output is not that of the item"),
    ],
)
def test_a_bad_cell_is_refused_with_its_line(folder, column, cell, message):
    filled = fill(folder / "rater1.csv")
    filled.loc[1, column] = cell
    filled.to_csv(folder / "rater1.csv", index=False)
    with pytest.raises(CompsuiteError, match=message):
        read_ratings(folder)


def test_ratings_that_would_be_lost_or_confused_are_refused(run, folder):
    def refused(message):
        with pytest.raises(CompsuiteError, match=message):
            report(run, ratings=folder)

    refused("holds no ratings")
    filled = fill(folder / "rater1.csv")
    write(folder / "rater2.xlsx", "PK")
    refused("rater2.xlsx cannot be read; save it as CSV")
    filled.assign(grammar=3).to_csv(folder / "rater2.csv", index=False)
    refused("the rater 'rater1' gives one output both")
    (folder / "key.csv").unlink()
    refused("key.csv is missing")
    write(folder / "other.csv", "a,b\n1,2\n")
    refused("other.csv: no column item, and no id and system")


def test_a_sheet_is_read_as_text_or_in_a_subfolder_and_any_other_file_is_named(folder):
    second = fill(folder / "rater2.csv")
    fill(folder / "rater1.csv")
    expected = len(read_ratings(folder))
    (folder / "back").mkdir()
    (folder / "rater1.csv").rename(folder / "back" / "rater1.csv")
    (folder / "rater2.csv").unlink()
    second.to_csv(folder / "rater2.txt", sep="\t", index=False)
    assert read_ratings(folder)["rater"].value_counts().tolist() == [expected / 2] * 2
    write(folder / "back" / "rater3.pdf", "%PDF")
    with pytest.raises(CompsuiteError, match=r"rater3\.pdf cannot be read"):
        read_ratings(folder)


def test_ratings_follow_their_outputs_and_are_refused_for_others(run, folder):
    fill(folder / "rater1.csv")
    other = make_run(SYSTEMS | {"quokka": 0.2}, seeds=2, count=8)
    with pytest.raises(CompsuiteError, match="not the one that quokka has for sentence 00"):
        report(other, ratings=folder)
    with pytest.raises(CompsuiteError, match="give all the runs that were rated; unknown system 'wombat'"):
        report(make_run({"quokka": 0.1}, count=8), ratings=folder)
    with pytest.raises(CompsuiteError, match="the ratings are for toy, budget free"):
        report(make_run(SYSTEMS, budget="gold", count=8), ratings=folder)
    both = sheet([other, make_run({"quokka": 0.1}, count=8)], ratings=folder)["rating:grammar"]
    expected = sheet(run, ratings=folder).loc["quokka", "rating:grammar"]
    assert (both["quokka (run 1)"], both["quokka (run 2)"]) == ("", expected)
