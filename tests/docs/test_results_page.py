import re
from collections import Counter
from itertools import compress
from statistics import fmean

import pandas as pd
import pytest

import compsuite
from release import ROOT, results_page, stored_meaning


def cells(markdown):
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in markdown.splitlines()[2:]]
    return {row[0]: row[1:] for row in rows}


def test_the_pages_are_not_older_than_the_store(mirror):
    for path, text in results_page.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m release.results_page"


def test_the_readmes_figures_are_what_the_stored_outputs_score(mirror):
    """Unigram F1 is worked out again here, with none of the package's metrics."""
    shown = cells(
        results_page.README_PART.search((ROOT / "README.md").read_text("utf-8"))[0].split("\n\n")[0]
    )
    examples = compsuite.load_corpus("nw")
    for name in ("lead", "hisan"):
        scores = []
        for _, run in results_page.stored("nw", "gold").outputs.query("system == @name").groupby("seed"):
            for example, keep in zip(examples, run["keep"], strict=True):
                words = example.sentence.words
                ours, theirs = (Counter(compress(words, mask)) for mask in (keep, example.references[0]))
                scores.append(200 * (ours & theirs).total() / (ours.total() + theirs.total()))
        assert shown[f"`{name}`"][2].startswith(f"{fmean(scores):.1f} / ")


def test_bold_goes_to_the_best_row_that_keeps_to_the_budget(mirror):
    names = ["copy", "lead", "clarke-lapata"]
    found = cells(results_page.table([("F1", "nw", "gold", ["ngram1_f1"])], names))
    assert list(found) == ["`lead`", "`clarke-lapata`", "`copy`, set apart"]
    lead, best, copy = (row[-1] for row in found.values())
    assert best.startswith("**")
    assert float(lead) < float(best.strip("*")) < float(copy)


def test_a_row_that_is_off_length_is_marked_and_not_bold_and_one_that_is_not_stored_is_blank(mirror):
    columns = [("F1", "google", "free", ["ngram1_f1", "delta_c"]), ("F1", "nw", "gold", ["ngram1_f1"])]
    found = cells(results_page.table(columns, ["lead", "tagger-ilp@210k"]))
    assert re.fullmatch(r"\*\*5\d\.\d\*\* / −?\d\.\d", found["`lead`"][2])
    assert re.fullmatch(r"8\d\.\d / \d\.\d ↕", found["`tagger-ilp@210k`"][2])
    assert found["`tagger-ilp@210k`"][3] == ""


@pytest.mark.parametrize(
    ("winner", "loser", "metric", "expected"),
    [
        ("mcdonald", "random", "ngram2_f1", "Yes"),
        ("random", "mcdonald", "ngram2_f1", "**No**"),
        ("mcdonald", "random", "rate", "Not shown"),
    ],
)
def test_a_claim_holds_only_for_a_significant_gap_in_its_favour(mirror, winner, loser, metric, expected):
    assert results_page.verdict("nw", "gold", winner, loser, metric).split(" | ")[0] == expected


def test_only_changed_outputs_are_scored_for_meaning_again():
    table = pd.read_csv(results_page.MEANING, dtype={"outputs": str}).query("corpus == 'nw'")
    labels = {row["system"]: row for row in table[["corpus", "system", "outputs"]].to_dict("records")}
    model = table["models"].iloc[0].split("; ")[1]
    kept = stored_meaning.still_true(labels, "fluency", model)
    assert list(kept.values()) == list(table["fluency"])
    assert not stored_meaning.still_true(labels, "fluency", "another")
    labels["mcdonald"]["outputs"] = "changed"
    stale = labels.keys() - stored_meaning.still_true(labels, "fluency", model).keys()
    assert stale == {"mcdonald"}


def test_a_figure_of_grammar_is_shown_only_for_the_outputs_that_were_scored(mirror, tmp_path, monkeypatch):
    table = results_page.read_table(results_page.GRAMMAR).query("corpus == 'nw'")
    table.loc[table["system"] == "copy", "outputs"] = "changed"
    table.to_csv(tmp_path / "grammar.csv", index=False)
    monkeypatch.setattr(results_page, "GRAMMAR", tmp_path / "grammar.csv")
    shown = results_page.grammar_rows.__wrapped__("nw", "gold")
    assert ("lead" in shown, "copy" in shown) == (True, False)
