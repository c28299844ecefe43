"""A table treats a system alike however it entered, and shows what sets a row apart."""

import gzip
import re
from pathlib import Path

import pytest

import compsuite
from compsuite import report
from compsuite.results.manifest import Training
from tests.helpers import write
from tests.reports.runs import change, make_run, sheet
from tests.reports.test_fairness import plain

pytestmark = pytest.mark.usefixtures("workspace")
ONE = {"metrics": ["ngram1_f1"]}
LAYOUT = '[[columns]]\ncorpus = "{}"\nbudget = "{}"\nmetrics = ["ngram1_f1"]\n'
PLUGIN = """
import compsuite
from compsuite.neural.compact.system import Compact

MODEL = Compact()

@compsuite.register("class")
class Mine(compsuite.Compressor):
    deterministic, trained_on = True, "google"
    def __init__(self, ablate=False):
        pass
    def compress(self, sentence, budget):
        return MODEL.compress(sentence, budget)
"""


def layout(systems, *columns):
    return write(
        Path("l.toml"), "".join(LAYOUT.format(*each) for each in columns) + f"[[rows]]\nsystems = {systems}"
    )


def test_one_model_has_the_same_row_however_it_enters():
    def function(sentence, budget):
        from compsuite.neural.compact.system import Compact

        return Compact().compress(sentence, budget)

    function.trained_on = "google"
    write(Path("other.txt"), "a b c d\na b c d e f g\n" * 45)
    budgets = ["gold", "mean-gold", "mean-rate=0.4", "mean-tokens=7.5", "exact=5", "like=other.txt"]
    settings = {"limit": 12, "parser": "none"}
    plugin = write(Path("p.py"), PLUGIN)
    run = compsuite.run(plugins=plugin, systems=["compact", "class", function], budgets=budgets, **settings)
    for budget in budgets:
        texts = run.outputs.query("system == 'compact' and budget == @budget")["text"]
        file = write(Path("file.txt"), "".join(f"{text}\n" for text in texts))
        scored = compsuite.score("demo", file, budget=budget, trained_on="google", **settings)
        table = sheet([run, scored], budgets=[budget], baseline="compact")
        assert list(table.index) == ["compact", "class", "function", "file"]
        tests = [name for name in table if name.endswith(":p")]
        assert len(table.drop(columns=["origin", *tests]).drop_duplicates()) == 1
        assert set(table[tests].iloc[1:].stack()) == {"1"}


def test_outputs_with_lengths_of_their_own_are_apart_and_tested_only_against_each_other():
    given = compsuite.run(systems=["lead", "random"], budgets="mean-gold")
    references = [example.references[0] for example in compsuite.load_corpus("demo")]
    own = compsuite.score(
        "demo", {"right": references, "reversed": [r[::-1] for r in references]}, budget="mean-gold"
    )
    table = sheet([given, own], slices=["all"], **ONE)
    assert list(table["kind"]) == ["system", "system", "own-lengths", "own-lengths"]
    assert list(table["best"])[2:] == ["", ""]
    for baseline, tested in {"lead": "random", "right": "reversed"}.items():
        assert list(sheet([given, own], "differences", baseline=baseline).index) == [tested]
    paper = plain(
        report(given, own, layout=layout(["lead", "right"], ("demo", "mean-gold")), baseline="lead")
    )
    assert all(words in paper for words in ("right ≈", "like=FILE"))
    assert not re.search(r"\d[†◊]", paper)


def test_runs_merge_if_their_lengths_are_the_same_whatever_the_file_is_called():
    def scored(name, file, text, **settings):
        budget = f"like={write(Path(file), text * 90)}"
        return compsuite.score("demo", {name: [text.strip()] * 90}, budget=budget, **settings)

    runs = [
        scored("a", "x.txt", "a b\n"),
        scored("b", "y.txt", "c d\n", limit=9),
        scored("c", "x.txt", "e\n"),
    ]
    with pytest.warns(UserWarning, match=r"like=x.txt has other lengths .* under like=x.txt \(2\)"):
        budgets = sheet(runs)["budget"].to_dict()
    assert budgets == {"a": "like=x.txt", "b": "like=x.txt", "c": "like=x.txt (2)"}
    with pytest.warns(UserWarning, match="other lengths"):
        assert list(sheet(runs, budgets=["like=x.txt"]).index) == ["a", "b"]
    assert list(sheet(runs, budgets=["like=y.txt"]).index) == ["a", "b"]


def test_a_limited_run_under_a_mean_budget_is_not_merged_with_a_whole_one():
    runs = [compsuite.score("demo", {"a": ["a"] * 90}, budget="mean-gold", limit=n) for n in (5, None)]
    with pytest.raises(compsuite.CompsuiteError, match="give every run the same --limit"):
        report(*runs)


def test_a_scored_tables_chosen_column_gives_its_lengths():
    file = write(Path("t.csv"), "ours,theirs\n" + "a b,c\n" * 90)
    run = compsuite.score("demo", file, output_column="ours", budget="like=t.csv")
    assert set(run.manifest.corpora["demo"].lengths["like=t.csv"].split()) == {"2"}


def test_gzipped_files_are_runs_of_one_system():
    for seed in range(2):
        Path(f"g_{seed}.txt.gz").write_bytes(gzip.compress(b"a b\n" * 90))
    assert compsuite.score("demo", ["g_0.txt.gz", "g_1.txt.gz"], runs=True).manifest.systems == ["g"]


def test_a_slice_has_its_own_counts_caption_length_marks_and_best():
    run = make_run({"a": 0.1, "b": 0.2})
    deep = [place for place in range(30) if place % 7 >= 4]
    change(change(change(run, "a", delta_c=0.0), "b", delta_c=0.0), "a", deep, delta_c=6.0)
    change(run, "b", [0, 1, 4], failed=1)
    table = sheet(run, slices=["all", "deep"], **ONE)
    assert table.loc["b", ["failed", "failed:deep"]].tolist() == ["3", "1"]
    assert table.loc["a", ["marks", "ngram1_f1:deep:off_length", "best"]].tolist() == ["", "1", "ngram1_f1"]
    assert list(sheet(run, slices=["deep"], **ONE)["marks"]) == ["↕", ""]
    assert "Means over 12 deep test sentences." in report(run, slices=["deep"])
    assert r"$^\updownarrow$" in report(run, format="latex")


@pytest.mark.parametrize("budget", ["rate=0.7", "tokens=12", "chars=80", "gold-max"])
def test_a_row_far_under_a_ceiling_is_marked(budget):
    full = compsuite.run(systems="lead", budgets=budget)
    short = compsuite.score(
        "demo", {"short": [text.rsplit(" ", 2)[0] for text in full.outputs["text"]]}, budget=budget
    )
    assert sheet([full, short], slices=["all"])["marks"].to_dict() == {"lead": "", "short": "↕"}


def test_a_letter_means_the_same_training_data_in_every_table():
    runs = [
        make_run(
            dict.fromkeys(names, 0.1),
            budget=budget,
            traits={n: {"training": Training(data=n)} for n in names},
        )
        for budget, names in {"gold": ["x", "y"], "free": ["y", "z"]}.items()
    ]
    assert re.findall(r"training data: (.*?)\.", report(*runs)) == ["ᵃ x; ᵇ y", "ᵇ y; ᶜ z"]


def test_the_note_on_test_sentences_in_the_training_data_is_with_a_sample_and_in_a_layout():
    rows = "source\treference\n" + "".join(f"It rained {n} times\tIt rained\n" for n in range(5))
    for split in ("train", "test"):
        write(Path(f"leak/{split}.tsv"), rows)
    run = compsuite.run(corpora="leak", systems="lead", budgets="free", train_size=3, parser="none")
    for options in ({}, {"layout": layout(["lead@3"], ("leak", "free"))}):
        assert "5 of the test sentences also occur in the training" in plain(report(run, **options))


def test_a_layout_prints_the_notes_of_its_own_rows_alone():
    run = make_run({"a": 0.1, "b": 0.2}, traits={name: {"note": f"About {name}."} for name in "ab"})
    text = plain(report(run, layout=layout(["a"], ("toy", "free"))))
    assert ("About a." in text, "About b." in text, "A note on the corpus." in text) == (True, False, True)


def test_versions_of_a_plug_in_are_told_apart_and_never_joined():
    for name, (system, budget, code) in {
        "old": ("class:ablate=true", "gold", PLUGIN),
        "new": ("class", "gold", PLUGIN + "EDITED = True\n"),
        "older": ("class", "free", PLUGIN),
    }.items():
        plugin = write(Path("p.py"), code)
        compsuite.run(plugins=plugin, systems=system, budgets=budget, limit=2, parser="none", out=name)
    assert list(sheet(["old", "older"]).index) == ["class:ablate=true", "class"]
    versions = [
        re.fullmatch(r"class\S* \(code (\w+)\)", name)[1] for name in sheet(["old", "new", "older"]).index
    ]
    assert versions[0] == versions[2] != versions[1]
    with pytest.raises(compsuite.CompsuiteError, match="fits 2 rows"):
        report("new", "older", layout=layout(["class"], ("demo", "gold"), ("demo", "free")))
