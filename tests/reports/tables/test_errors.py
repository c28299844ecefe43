import io
from collections import Counter
from itertools import product

import pandas as pd
import pytest

from compsuite import CompsuiteError, baselines, report
from compsuite.results.manifest import Training
from compsuite.tokens.parsing import Parser
from tests.reports.runs import HOSTILE, change, make_run


def labelled(run):
    """A word's tag is its first letter, and its relation its length."""
    words = run.sentences["words"]
    run.sentences["tags"] = [[word[0] for word in each] for each in words]
    run.sentences["relations"] = [[f"r{len(word)}" for word in each] for each in words]
    return run


def errors(run, by="tag", **options):
    text = report(run, errors=by, format="csv", metrics=["exact"], resamples=100, **options)
    frame = pd.read_csv(io.StringIO(text), keep_default_na=False, na_values="")
    return frame[frame["table"].str.startswith("errors")]


@pytest.mark.parametrize(("by", "slice"), [("tag", "all"), ("relation", "long")])
def test_shares_are_those_of_a_count_word_by_word_over_seeds_and_references(by, slice):
    run = labelled(make_run({"a": 0.1, "b": 0.4}, seeds=2, count=12))
    run.sentences["references"] = [[mask, mask[::-1]] for [mask] in run.sentences["references"]]
    counts = Counter()
    for row in run.outputs.merge(run.sentences).query(f"length >= {28 * (slice == 'long')}").itertuples():
        for mask, (place, name) in product(row.references, enumerate(getattr(row, f"{by}s"))):
            counts[row.system, name, "words"] += 1
            counts[row.system, name, (mask[place], row.keep[place])] += 1
    table = errors(run, by, slices=[slice]).rename(columns=lambda name: name.removesuffix(f":{slice}"))
    assert set(zip(table["system"], table[by])) == {key[:2] for key in counts}
    for _, row in table.iterrows():
        words, drops, keeps = (counts[row["system"], row[by], key] for key in ("words", (1, 0), (0, 1)))
        assert 4 * row["words"] == words
        found = [row["wrong_drops"], row["wrong_keeps"]]
        assert found == pytest.approx([100 * drops / words, 100 * keeps / words], abs=0.051)


def test_the_commonest_class_comes_first_or_else_the_one_that_differs_most_from_the_baseline():
    run = labelled(make_run({"a": 0, "b": 0}))
    tags = run.outputs.merge(run.sentences)["tags"]
    run.outputs["keep"] = [
        [bit ^ (system == "a" and tag == "r") for bit, tag in zip(keep, own)]
        for system, keep, own in zip(run.outputs["system"], run.outputs["keep"], tags)
    ]
    assert errors(run)["words"].is_monotonic_decreasing
    assert errors(run)["tag"].iloc[0] != "r"
    table = errors(run, baseline="b")
    assert table.iloc[0][["tag", "system", "apart"]].tolist() == ["r", "b", table["words"].iloc[0]]
    assert set(table["apart"][table["tag"] != "r"]) == {0}


@pytest.mark.parametrize("format", ["text", "markdown", "html-table", "latex"])
def test_columns_keep_the_marks_of_origin_length_and_training_data(format):
    traits = {
        "a": {"origin": "stored", "training": Training(data="x")},
        "b": {"training": Training(data="y")},
    }
    run = change(labelled(make_run({"a": 0.1, "b": 0.1}, traits=traits, count=4)), "b", delta_c=9.0)
    text = report(run, errors="tag", format=format).partition("errors by tag")[2]
    marked = {"latex": [r"a ${\S}$\textsuperscript{a}", r"b ${\updownarrow}$\textsuperscript{b}"]}
    for part in [
        *marked.get(format, ["a §ᵃ", "b ↕ᵇ"]),
        "released outputs",
        "length decides",
        "training data",
    ]:
        assert part in text
    found = errors(run).drop_duplicates("system")[["system", "origin", "trained_on", "marks"]].fillna("")
    assert found.to_numpy().tolist() == [["a", "stored", "x", ""], ["b", "run", "y", "↕"]]


@pytest.mark.usefixtures("heavy")
def test_the_page_and_the_folder_of_plots_have_the_table(tmp_path):
    run = labelled(make_run({HOSTILE[1]: 0.1}, count=3))
    assert "errors by tag" in report(run, errors="tag", format="html", resamples=100)
    assert "errors_toy_free_keep.pdf" in report(run, errors="tag", format="plots", out=tmp_path)
    assert "wrong_drops" in (tmp_path / "errors.csv").read_text("utf-8")


def test_stored_rows_need_no_parser(mirror, monkeypatch):
    monkeypatch.delattr(Parser, "parse")
    run = baselines("nw", "free", systems="copy")
    table = errors(run, "relation", top=100).set_index("relation")
    assert table["words"].sum() == run.sentences["length"].sum()
    assert (table.loc["ROOT", "words"], table["wrong_drops"].max()) == (603, 0)
    assert (table["kept"] + table["wrong_keeps"]).to_numpy() == pytest.approx(100, abs=0.11)


def test_what_has_no_masks_or_labels_is_left_out_or_refused():
    with pytest.raises(CompsuiteError, match="hold no tags; make one of them again with a parser"):
        report(make_run({"a": 0.1}, count=3), errors="tag")
    run = change(labelled(make_run({"a": 0.1, "b": 0.2}, count=3)), "b", [1], keep=None)
    assert set(errors(run)["system"]) == {"a"}
    assert "--repair would mend: b." in report(run, errors="tag")
    with pytest.raises(CompsuiteError, match="score them with --repair"):
        report(run, errors="tag", systems=["b"])
    with pytest.raises(CompsuiteError, match="use one of: tag, relation"):
        report(run, errors="pos")
    with pytest.raises(CompsuiteError, match=r"leave out .* --errors"):
        report(run, errors="tag", layout="matsumoto")
    run.sentences["references"] = [[None]] * 3
    with pytest.raises(CompsuiteError, match="references are not deletions"):
        report(run, errors="tag")
    with pytest.warns(UserWarning, match="nothing for toy, budget free"):
        assert set(errors([run, labelled(make_run({"a": 0.1}, corpus="c", count=3))])["corpus"]) == {"c"}


def test_only_the_first_classes_are_shown():
    run = labelled(make_run({"a": 0.1}, count=4, words=list("abcdefghijklmnop")))
    assert (len(errors(run)), len(errors(run, top=50))) == (12, 16)
    assert errors(run, top=3)["tag"].tolist() == errors(run)["tag"].tolist()[:3]
    with pytest.raises(CompsuiteError, match="give --errors too"):
        report(run, top=3)
