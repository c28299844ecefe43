import base64
import io
import shutil
import subprocess
from dataclasses import replace
from unittest import mock

import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from compsuite import CompsuiteError, report
from tests.conftest import require
from tests.reports.runs import HOSTILE, WORDS, change, every_kind, make_run

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks.browser import open_browser

MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<img/src=x/onerror=document.title='ran'>",
    "<!--",
]
SEARCHED = {1: "do n't", 2: "city 's", 3: "$ 48,000", 4: "cart 007 48", 5: "art"}


@pytest.fixture(scope="module")
def browser():
    require(session := open_browser(), "needs chromium and chromedriver")
    with session:
        yield session


@pytest.fixture(scope="module")
def run():
    run = every_kind(words=WORDS + MARKUP, notes=MARKUP)
    run.sentences.at[7, "words"][0] = "Zeppelin"
    for row, text in SEARCHED.items():
        run.sentences.at[row, "words"][: len(text.split())] = text.split()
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
    browser.get("about:blank")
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
    one.manifest.rows[:] = [one.manifest.rows[0].but(name=name) for name in names]
    assert len(report(replace(one, **frames), format="html", resamples=100).encode()) < 10_000_000


def test_too_large_a_page_is_refused(monkeypatch):
    monkeypatch.setattr("compsuite.reports.page.document.MAX_OUTPUTS", 59)
    with pytest.raises(CompsuiteError, match="would have 60"):
        report(make_run({"a": 0.1, "b": 0.2}), format="html")


def click(page, label, within="body"):
    [found, *_] = [b for b in page.find_elements(By.CSS_SELECTOR, f"{within} button") if b.text == label]
    found.send_keys(Keys.ENTER)


def seen(page):
    """All that a reader has chosen, and all that it shows."""
    controls = "return [...document.querySelectorAll('select, input')].map(e => [e.value, e.checked])"
    shown = ("th[scope=row]", "[aria-sort]", "#list h3", "#list .name", "#list .score", "#count")
    return page.execute_script(controls), *(texts(page, selector) for selector in shown)


def test_a_link_back_and_a_reload_all_restore_the_view(page):
    steps = [
        lambda: click(page, "2-gram"),
        lambda: choose(page, metric="ΔC"),
        lambda: page.find_element(By.ID, "search").send_keys("river"),
        lambda: page.execute_script("document.querySelector('#systems input').click()"),
        lambda: click(page, "Next"),
        lambda: choose(page, a=HOSTILE[1]),
        lambda: choose(page, comparison="other, budget free"),
    ]
    views = [(page.current_url, seen(page))]
    for step in steps:
        step()
        views.append((page.current_url, seen(page)))
    assert len({url for url, _ in views}) == len({str(view) for _, view in views}) == len(views)
    for url, view in views[-2::-1]:
        page.back()
        assert (page.current_url, seen(page)[1:]) == (url, view[1:])
        assert seen(page)[0][:5] == view[0][:5]
    url, view = views[5]
    page.get("about:blank")
    page.get(url)
    assert seen(page) == view
    page.refresh()
    assert seen(page) == view


def pasted(page):
    box = page.execute_script("return document.body.appendChild(document.createElement('textarea'))")
    box.send_keys(Keys.CONTROL, "v")
    return box.get_property("value")


@pytest.mark.parametrize(("label", "format", "suffix"), [("CSV", "csv", "csv"), ("LaTeX", "latex", "tex")])
def test_a_table_is_copied_and_saved(page, run, tmp_path, label, format, suffix):
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    click(page, f"Copy {label}")
    click(page, f"Save {label}")
    [file] = WebDriverWait(page, 20, 0.05).until(lambda _: list(tmp_path.glob(f"*.{suffix}")))
    text = file.read_text(encoding="utf-8")
    assert pasted(page) == text
    expected = report(run, format=format, intervals=True, baseline="copy", resamples=100)
    if format == "csv":
        ours, theirs = (
            pd.read_csv(io.StringIO(each), dtype=str).query("table == 'scores'") for each in (text, expected)
        )
        assert ours[["system", "ngram1_f1"]].equals(theirs[["system", "ngram1_f1"]])
    else:
        assert text[text.index("\\begin") :].strip() in expected


def test_a_copied_sentence_keeps_its_deletions_marked(page, run):
    output = page.find_element(By.CSS_SELECTOR, "#list .reference .output")
    page.execute_script("getSelection().selectAllChildren(arguments[0])", output)
    ActionChains(page).key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform()
    pairs = zip(run.sentences["words"][0], run.sentences["references"][0][0])
    assert pasted(page) == " ".join(word if kept else f"[{word}]" for word, kept in pairs).replace("] [", " ")


def test_printing_keeps_every_column(page):
    require(shutil.which("pdftotext"), "needs pdftotext")
    figures = page.execute_script(
        "return [...document.querySelectorAll('.means td[data-value]')].map(cell => cell.firstChild.textContent)"
    )
    printed = subprocess.check_output(
        ["pdftotext", "-", "-"], input=base64.b64decode(page.print_page())
    ).decode()
    assert len(figures) > 60
    assert [figure for figure in set(figures) if printed.count(figure) < figures.count(figure)] == []


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("don't", ["001"]),
        ("Don’t", ["001"]),
        ("city's", ["002"]),
        ("$48,000", ["003"]),
        ("48", ["004"]),
        ("art", ["005"]),
        ("zeppel", []),
        ("zeppel*", ["007"]),
        ("007", ["007"]),
        ('"007"', ["004"]),
        ('"cart 007"', ["004"]),
        ('"007 cart"', []),
        ("[(*", []),
    ],
)
def test_search_takes_words_as_they_are_typed(page, query, ids):
    page.find_element(By.ID, "search").send_keys(query)
    assert texts(page, "#list h3") == ids


def test_each_plot_is_enlarged_and_saved_and_attention_can_be_read(page, tmp_path):
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    assert texts(page, ".gallery button") == ["Enlarge", "Save SVG"] * len(texts(page, ".gallery img"))
    small = page.find_element(By.CSS_SELECTOR, ".gallery img").size["width"]
    click(page, "Enlarge")
    assert page.find_element(By.CSS_SELECTOR, "dialog img").size["width"] > 2 * small
    click(page, "Save SVG", "dialog")
    [file] = WebDriverWait(page, 20, 0.05).until(lambda _: list(tmp_path.glob("*.svg")))
    assert b"<svg" in file.read_bytes()
    scale = "const i = document.querySelector('.attention img');"
    scale += "return i.getBoundingClientRect().width / i.naturalWidth"
    assert 7 * 96 / 72 * page.execute_script(scale) >= 12  # its words are set in 7 pt


def test_the_legend_explains_bold_the_marks_and_the_baseline(page):
    legend = dict(zip(texts(page, "#legend dt"), texts(page, "#legend dd")))
    assert legend.keys() >= {"Bold", "±", "†"}
    assert legend["Baseline"].startswith("copy,")
    assert set(texts(page, ".baseline th")) == {"copy"}


def test_on_a_phone_the_slice_stays_in_view_and_the_focus_is_never_hidden(page):
    resize(page, 360)
    first = page.find_element(By.CSS_SELECTOR, ".scroll")
    free = """const box = arguments[0].getBoundingClientRect();
        const names = arguments[0].closest('table').querySelector('th[scope=row]');
        return box.left >= names.getBoundingClientRect().right - 1 && box.right <= innerWidth"""
    buttons = first.find_elements(By.CSS_SELECTOR, "thead button")
    buttons[-1].send_keys("")
    for button in buttons[-2:0:-1]:
        ActionChains(page).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        assert page.switch_to.active_element == button
        assert page.execute_script(free, button)
    page.execute_script("arguments[0].scrollLeft = 110", first)
    assert page.execute_script(free, first.find_element(By.CSS_SELECTOR, "[scope=colgroup] span"))


def test_on_a_phone_no_name_breaks_inside_a_word(browser, tmp_path):
    names = [
        "averyveryverylongsystemnamewithnogap",
        "authors2020/slahan_with_syntax:orders=1+2+4,threshold=0.5",
    ]
    report(
        make_run(dict.fromkeys(names, 0.1), count=3), format="html", resamples=100, out=tmp_path / "p.html"
    )
    resize(browser, 360)
    browser.get((tmp_path / "p.html").as_uri())
    lines = browser.execute_script(
        """return [...document.querySelectorAll('th[scope=row], .system .name')].map(name =>
            [...name.childNodes].filter(node => node.data).map(node => {
                const range = new Range(); range.selectNode(node);
                return [...range.getClientRects()].map(box => box.top)}))"""
    )
    assert {len(set(tops)) for name in lines for tops in name} == {1}
    assert len({tops[0] for tops in lines[1]}) > 1
