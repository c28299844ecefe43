import pandas as pd

from release import results_page, stored_meaning


def test_the_results_page_and_the_readmes_table_are_those_of_the_store(mirror):
    pages = results_page.pages()
    for name in ("transformer-ilp", "transformer-ilp@210k"):
        assert all(f"| `{name}` |" in text for text in pages.values())
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run python -m release.results_page"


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
