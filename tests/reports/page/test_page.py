import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from compsuite import CompsuiteError, report
from tests.conftest import require
from tests.reports.runs import HOSTILE, WORDS, change, every_kind, make_run

MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<img/src=x/onerror=document.title='ran'>",
    "<!--",
]
FLAGS = """headless disable-gpu disable-dev-shm-usage no-first-run
    disable-quic disable-background-networking disable-component-update disable-sync"""


@pytest.fixture(scope="module")
def browser():
    chromium, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    require(chromium and driver, "needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture(scope="module")
def run():
    run = every_kind(words=WORDS + MARKUP, notes=MARKUP)
    run.sentences.at[7, "words"][0] = "Zeppelin"
    return change(run, "copy", [0], keep=None, text=MARKUP[1], not_deletion=1)


@pytest.fixture(scope="module")
def address(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    other = make_run({"lone": 0.2}, corpus="other", count=3)
    report(run, other, format="html", examples=1, baseline="copy", resamples=100, out=path)
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    resize(browser, 1200)
    browser.get(address)
    yield browser
    assert browser.get_log("browser") == []


def resize(browser, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def texts(page, selector):
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def choose(page, **choices):
    for id, text in choices.items():
        Select(page.find_element(By.ID, id)).select_by_visible_text(text)


def test_markup_stays_text(page):
    assert page.title != "ran"
    assert page.find_elements(By.CSS_SELECTOR, "b, i, img:not(figure > img), main script") == []
    assert set(HOSTILE) <= set(texts(page, "tbody th")) & set(texts(page, "#list .name"))
    for markup in MARKUP:
        assert markup in " ".join(texts(page, "#list .output"))
        assert markup in texts(page, ".note")
    assert "<i>slow</i>" in " ".join(texts(page, "#list small"))


def test_the_plots_load_with_no_request(page):
    widths = page.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 7
    assert all(widths)
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_tables_sort_by_keyboard_within_their_sections(page, run):
    for _ in range(7):
        ActionChains(page).send_keys(Keys.TAB).perform()
    assert page.switch_to.active_element.text == "1-gram"
    means = run.scores.groupby("system")["ngram1_f1"].mean().drop(["copy", "oracle-tree"])
    for ascending in (False, True):
        ActionChains(page).send_keys(Keys.ENTER).perform()
        expected = [*means.sort_values(ascending=ascending).index, "copy", "oracle-tree"]
        assert texts(page, "#tables article:first-of-type th[scope=row]") == expected


def test_intervals_appear_on_request(page):
    interval = page.find_element(By.CSS_SELECTOR, ".means .detail")
    assert not interval.is_displayed()
    page.find_element(By.ID, "intervals").send_keys(Keys.SPACE)
    assert interval.is_displayed()


def test_search_finds_a_sentence_and_its_deleted_words_are_struck_out(page, run):
    page.find_element(By.ID, "search").send_keys("zeppel", Keys.ENTER)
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


def test_a_phone_never_scrolls_sideways(page):
    resize(page, 360)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_twenty_systems_on_a_thousand_sentences_take_under_ten_megabytes():
    one = make_run({"a": 0.2}, corpus="google", count=1000)
    names = [f"system-{number}" for number in range(20)]
    frames = {
        key: pd.concat(getattr(one, key).assign(system=name) for name in names)
        for key in ("outputs", "scores")
    }
    one.manifest["systems"] = dict.fromkeys(names, one.manifest["systems"]["a"])
    assert len(report(replace(one, **frames), format="html", resamples=100).encode()) < 10_000_000


def test_too_large_a_page_is_refused(monkeypatch):
    monkeypatch.setattr("compsuite.reports.page.rendering.MAX_OUTPUTS", 59)
    with pytest.raises(CompsuiteError, match="would have 60"):
        report(make_run({"a": 0.1, "b": 0.2}), format="html")
