"""Finding, ordering and copying the page's sentences."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.reports.page.reader import choose, pasted, texts
from tests.reports.runs import HOSTILE


def test_search_finds_a_sentence_and_its_deleted_words_are_struck_out(page, run):
    page.find_element(By.ID, "search").send_keys("zeppelin", Keys.ENTER)
    assert texts(page, "#list h3") == ["007"]
    keep = run.outputs.set_index(["system", "id"]).loc[(HOSTILE[0], "007"), "keep"]
    deleted = [word for word, kept in zip(run.sentences["words"][7], keep) if not kept]
    assert " ".join(texts(page, "#list .reference + .system del")).split() == deleted


def test_sentences_are_ordered_by_where_a_beats_b_most(page, run):
    choose(page, a="td-lambda", b=HOSTILE[1], metric="ΔC")
    errors = run.scores.pivot(index="id", columns="system", values="delta_c").abs().round(1)
    margins = (errors[HOSTILE[1]] - errors["td-lambda"]).sort_values(ascending=False)
    shown = texts(page, "#list h3")
    page.find_element(By.ID, "next").send_keys(Keys.ENTER)
    shown += texts(page, "#list h3")
    assert margins[shown].tolist() == pytest.approx(margins[margins > 0][:10].tolist())
    assert set(texts(page, "#list .system .name")) == {"td-lambda", HOSTILE[1]}


def test_another_table_brings_its_own_systems(page):
    choose(page, comparison="other, budget free")
    assert texts(page, "#list .system .name") == ["lone"] * 3


def test_a_copied_sentence_keeps_its_deletions_marked(page, run):
    output = page.find_element(By.CSS_SELECTOR, "#list .reference .output")
    page.execute_script("getSelection().selectAllChildren(arguments[0])", output)
    ActionChains(page).key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform()
    pairs = zip(run.sentences["words"][0], run.sentences["references"][0][0])
    assert pasted(page) == " ".join(word if kept else f"[{word}]" for word, kept in pairs).replace("] [", " ")


QUERIES = {
    "don't": ["001", "006"],
    "Don’t": ["001", "006"],
    '"don\'t have"': ["006"],
    "“don’t  have": ["006"],
    '"cannot go"': ["008"],
    "city's": ["002"],
    "$48,000": ["003"],
    "48": ["004"],
    "art": ["005"],
    "zeppel": [],
    "zeppel*": ["007"],
    "007": ["007", "004"],
    '"007"': ["004"],
    '"cart 007"': ["004"],
    '"007 cart"': [],
    "[(*": [],
    "Quebec": ["009", "010"],
    "québec": ["009", "010"],
    "que\u0301b*": ["009", "010"],
    "lodz": ["009"],
    "strasse": ["010"],
    "東京": ["011"],
    "काम": ["011"],
    "कम": [],
}


def test_search_takes_words_as_they_are_typed(page):
    found = {}
    for query in QUERIES:
        page.find_element(By.ID, "search").send_keys(Keys.CONTROL, "a", Keys.NULL, query)
        found[query] = texts(page, "#list h3")
    assert found == QUERIES
