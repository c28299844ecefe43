import base64
import io
import re
import shutil
import subprocess
from dataclasses import replace
from unittest import mock
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from compsuite import CompsuiteError, report
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import Options
from compsuite.reports.page import document
from compsuite.reports.page.plots import plot_data
from compsuite.reports.plots import drawing
from compsuite.reports.tables.errors import error_tables
from compsuite.reports.tables.scores import ScoreTables
from compsuite.results.manifest import Training
from tests.conftest import require
from tests.reports.formats.test_latex import typeset  # noqa: F401
from tests.reports.runs import HOSTILE, WORDS, change, every_kind, make_run

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks.browser import open_browser

MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<img/src=x/onerror=document.title='ran'>",
    "<!--",
]
SEARCHED = {
    1: "do n't",
    2: "city 's",
    3: "$ 48,000",
    4: "cart 007 48",
    5: "art",
    6: "do n't have",
    8: "can not go",
}
MINE, LONG = "=mine_50%", "authors2020/averyveryverylongsystemnamewithnogap:orders=1+2+4,threshold=0.5"
DELTAS = {"s1": -3.0, "s2": 0.5, "s3": 2.0, MINE: -1.0, "wordy": 20.0}
FIRST = [MINE, "s1", "s2", "s3"]
NAMES = "#tables article:first-of-type th[scope=row]"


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


@pytest.fixture(scope="module")
def crowd_address(tmp_path_factory):
    """The user's system among stored ones, with a table whose rows are not systems."""
    shares = {MINE: 0.2, "twin": 0.2, "oracle": 0.01, "wordy": 0.02, LONG: 0.4}
    shares |= {f"s{number}": number / 20 for number in (1, 2, 3, 5, 6, 7)}
    stored = {"origin": "stored", "section": "Stored", "training": Training(data="news")}
    traits = dict.fromkeys(shares, stored) | {MINE: {"training": Training(data="web")}}
    traits |= {"oracle": stored | {"oracle": True}, "s7": stored | {"note": "A note on s7."}}
    run = make_run(shares, traits=traits, count=16, seeds=2)
    for system in shares:
        change(run, system, delta_c=DELTAS.get(system, 4.0))
    for system, score in {"oracle": 100.0, "s1": 99.0, "s2": 95.0}.items():
        change(run, system, ngram1_f1=score)
    run.sentences["tags"] = [
        ["s7" if word == "the" else "NOUN" for word in words] for words in run.sentences["words"]
    ]
    [comparison], options = comparisons(run), Options(intervals=True, resamples=100, errors="tag")
    tables = [*ScoreTables(comparison, options).tables(), *error_tables([comparison], options)]
    path = tmp_path_factory.mktemp("crowd") / "report.html"
    path.write_text(document.render([comparison], tables, options), encoding="utf-8")
    return path.as_uri()


def visit(browser, address):
    resize(browser, 1200)
    browser.get("about:blank")
    browser.get(address)
    yield browser
    assert browser.get_log("browser") == []


@pytest.fixture
def page(browser, address):
    yield from visit(browser, address)


@pytest.fixture
def crowd(browser, crowd_address):
    yield from visit(browser, crowd_address)


def resize(browser, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def texts(page, selector):
    """Of the elements that are shown."""
    script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
    return page.execute_script(f"{script}.map(e => e.textContent)", selector)


def box(page, selector):
    """Where an element is in the window, after the page has drawn itself."""
    script = """const [selector, done] = arguments;
        requestAnimationFrame(() => done(document.querySelector(selector).getBoundingClientRect().toJSON()))"""
    return page.execute_async_script(script, selector)


def wait(page, condition):
    return WebDriverWait(page, 20, 0.02).until(lambda _: condition())


def follow(page, fragment):
    """Paste a link into the open tab."""
    page.get(f"{page.current_url.partition('#')[0]}#{fragment}")
    wait(page, lambda: page.execute_script("return history.state !== null"))


def names(page):
    return [heading.split()[0] for heading in texts(page, NAMES)]


def plotted(page):
    """The first plot's systems, from the lowest layer to the top."""
    script = "return [...document.querySelector('.gallery svg').querySelectorAll('.series')].map(e => e.dataset.name)"
    return [name.split()[0] for name in page.execute_script(script) if name != "the references' rate"]


def choose(page, **choices):
    for id, text in choices.items():
        Select(page.find_element(By.ID, id)).select_by_visible_text(text)


def test_markup_stays_text(page):
    assert page.title != "ran"
    assert page.find_elements(By.CSS_SELECTOR, "b, i, img:not(figure img), main script") == []
    assert set(HOSTILE) <= set(texts(page, "tbody th")) & set(texts(page, "#list .name")) & set(
        texts(page, ".entry")
    )
    for markup in MARKUP:
        assert markup in " ".join(texts(page, "#list .output"))
        assert markup in texts(page, ".note")
    assert "<i>slow</i>" in " ".join(texts(page, "#list small"))


def test_the_plots_load_with_no_request(page):
    assert len(texts(page, ".gallery svg:has(.marks)")) == len(texts(page, ".gallery figure")) - 1 > 9
    assert page.execute_script("return document.querySelector('.attention img').naturalWidth")
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_tables_sort_by_keyboard_and_return_to_their_order(page, run):
    first = texts(page, NAMES)
    ActionChains(page).send_keys(Keys.TAB * 9).perform()
    assert page.switch_to.active_element.text == "1-gram"
    best = list(run.scores.groupby("system")["ngram1_f1"].mean().sort_values(ascending=False).index)
    for expected in (best, best[::-1], first):
        ActionChains(page).send_keys(Keys.ENTER).perform()
        assert texts(page, NAMES) == expected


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
    script = """return [...document.querySelectorAll(`${arguments[0]} button`)]
        .find(button => button.textContent === arguments[1] && button.checkVisibility())"""
    page.execute_script(script, within, label).send_keys(Keys.ENTER)


def seen(page):
    """All that a reader has chosen, and all that it shows."""
    controls = (
        "return [...document.querySelectorAll('main select, main input')].map(e => [e.value, e.checked])"
    )
    shown = ("th[scope=row]", "[aria-sort]", "#list h3", "#list .name", "#list .score", "#count", ".entry")
    return page.execute_script(controls), *(texts(page, selector) for selector in shown)


def test_a_link_back_and_a_reload_all_restore_the_view(page):
    steps = [
        lambda: click(page, "2-gram"),
        lambda: choose(page, slice="deep"),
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
    url, view = views[6]
    page.get("about:blank")
    page.get(url)
    assert seen(page) == view
    page.refresh()
    assert seen(page) == view


def pasted(page):
    area = page.execute_script("return document.body.appendChild(document.createElement('textarea'))")
    area.send_keys(Keys.CONTROL, "v")
    return area.get_property("value")


@pytest.mark.parametrize(("label", "format", "suffix"), [("CSV", "csv", "csv"), ("LaTeX", "latex", "tex")])
def test_a_table_is_copied_and_saved(page, run, tmp_path, label, format, suffix):
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    click(page, f"Copy {label}")
    click(page, f"Save {label}")
    [file] = WebDriverWait(page, 20, 0.05).until(lambda _: list(tmp_path.glob(f"*.{suffix}")))
    text = file.read_text(encoding="utf-8")
    assert pasted(page) == text
    expected = report(run, format=format, baseline="copy", resamples=100)
    if format == "csv":
        ours, theirs = (pd.read_csv(io.StringIO(each), dtype=str) for each in (text, expected))
        theirs = theirs.query("table == 'scores'").dropna(axis="columns", how="all").drop(columns="signature")
        assert ours[theirs.columns].equals(theirs)
    else:
        means = expected[: expected.index("differences from")]
        ours, theirs = (
            sorted(re.findall(r"& ((?:\\textbf|\$-\$|\d+\.)\S+)", each)) for each in (text, means)
        )
        assert len(ours) > 60
        assert ours == theirs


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
}


def test_search_takes_words_as_they_are_typed(page):
    found = {}
    for query in QUERIES:
        page.find_element(By.ID, "search").send_keys(Keys.CONTROL, "a", Keys.NULL, query)
        found[query] = texts(page, "#list h3")
    assert found == QUERIES


def test_each_plot_is_enlarged_and_saved_and_attention_can_be_read(page, tmp_path):
    page.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    assert texts(page, ".gallery button") == ["Enlarge", "Save SVG"] * len(texts(page, ".gallery figure"))
    small = page.find_element(By.CSS_SELECTOR, ".gallery svg").size["width"]
    click(page, "Enlarge")
    assert page.find_element(By.CSS_SELECTOR, "dialog svg").size["width"] > 2 * small
    click(page, "Save SVG", "dialog")
    [file] = WebDriverWait(page, 20, 0.05).until(lambda _: list(tmp_path.glob("*.svg")))
    assert set(HOSTILE) <= set(ElementTree.parse(file).getroot().itertext())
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
        """return [...document.querySelectorAll('th[scope=row] span, .system .name')].map(name =>
            [...name.childNodes].filter(node => node.data).map(node => {
                const range = new Range(); range.selectNode(node);
                return [...range.getClientRects()].map(box => box.top)}))"""
    )
    assert {len(set(tops)) for name in lines for tops in name} == {1}
    assert len({tops[0] for tops in lines[1]}) > 1


def test_one_choice_of_systems_drives_the_tables_the_plots_and_the_sentences(crowd):
    def shown():
        [same] = {frozenset(each) for each in (names(crowd), plotted(crowd), texts(crowd, ".system .name"))}
        return same

    assert shown() == set(FIRST)
    crowd.find_element(By.TAG_NAME, "summary").click()
    click(crowd, "All")
    assert (len(shown()), texts(crowd, ".omission")) == (11, [])
    click(crowd, "None")
    assert shown() == set()
    crowd.find_element(By.CSS_SELECTOR, "[value=s7]").click()
    assert shown() == {"s7"}
    assert "A note on s7." in texts(crowd, ".means .note")
    click(crowd, "Yours and the best")
    assert shown() == set(FIRST)
    assert "A note on s7." not in texts(crowd, ".means .note")
    assert texts(crowd, ".omission")[0].startswith("7 of 11 rows are hidden. Any bold, marks")


def test_rows_that_are_not_systems_stay_and_a_system_s_columns_follow_the_choice(crowd):
    errors = "#tables article:last-of-type"
    assert [text.split()[0] for text in texts(crowd, f"{errors} [scope=colgroup]") if text] == FIRST
    click(crowd, "tag", errors)
    click(crowd, "tag", errors)
    assert texts(crowd, f"{errors} tbody th") == ["s7", "NOUN"]
    sheet = pd.read_csv(io.StringIO(exported(crowd, "CSV", errors)))
    assert list(zip(sheet["tag"], sheet["system"].str.lstrip("'"))) == [
        (t, s) for t in ("s7", "NOUN") for s in FIRST
    ]
    assert sheet["notes"][0].startswith("7 of 11 systems are hidden")
    assert "Tag & words & kept" in exported(crowd, "LaTeX", errors)


def test_the_back_ends_and_the_attention_follow_the_choice(page):
    follow(page, "system=ilp:backend%3Dhighs")
    assert "highs" in set(texts(page, "tbody th")) & set(texts(page, ".entry"))
    assert "native" not in texts(page, "tbody th, .entry")
    assert texts(page, ".gallery .attention") == []


def test_the_user_s_mark_is_on_top_and_pointing_names_it_and_the_one_beneath(crowd):
    follow(crowd, "systems=all")
    assert plotted(crowd)[-1] == MINE
    mark = crowd.find_element(By.CSS_SELECTOR, f".series[data-name^='{MINE}'] .marks")
    crowd.execute_script("arguments[0].scrollIntoView({block: 'center'})", mark)
    at = box(crowd, f".series[data-name^='{MINE}'] .marks")
    centre = at["x"] + at["width"] / 2, at["y"] + at["height"] / 2
    assert crowd.execute_script("return document.elementFromPoint(...arguments)", *centre) == mark
    ActionChains(crowd, duration=0).move_to_element(mark).perform()
    assert texts(crowd, ".tip strong")[:2] == [f"{MINE} [web]", "twin [news]"]
    score = crowd.find_element(By.CSS_SELECTOR, ".own td").get_attribute("data-value")
    assert f" {float(score):.4g} at " in texts(crowd, ".tip div")[0]


def test_a_mark_stands_at_its_figure_on_the_axis(crowd):
    script = """const svg = document.querySelector('.gallery svg');
        const ticks = [...svg.querySelectorAll('[text-anchor=end] tspan')];
        const mark = svg.querySelector(`.series[data-name^='${arguments[0]}'] .marks`).getBBox();
        return [ticks.map(e => [e.getAttribute('y') - 4, Number(e.textContent)]), mark.y + mark.height / 2]"""
    ((low_at, low), *_, (high_at, high)), at = crowd.execute_script(script, MINE)
    score = float(crowd.find_element(By.CSS_SELECTOR, ".own td").get_attribute("data-value"))
    assert low + (at - low_at) / (high_at - low_at) * (high - low) == pytest.approx(score, abs=0.05)


@pytest.mark.parametrize("width", [1200, 360])
def test_the_title_and_the_headings_stay_in_view(crowd, width):
    resize(crowd, width)
    follow(crowd, "systems=all&intervals=1")
    crowd.execute_script("document.querySelector('tbody:nth-of-type(2) tr:nth-child(3)').scrollIntoView()")
    bar, table, title, head = (box(crowd, each) for each in ("header", "table", "#tables h3", "thead"))
    assert table["top"] < 0
    assert (title["top"], head["top"]) == pytest.approx((bar["bottom"], title["bottom"]), abs=2.5)
    at = head["left"] + 20, head["bottom"] - 12
    assert crowd.execute_script("return document.elementFromPoint(...arguments).textContent", *at) == "system"


def test_sorting_ranks_all_sections_together_and_delta_c_by_its_size(crowd):
    click(crowd, "ΔC")
    assert names(crowd) == ["s2", MINE, "s3", "s1"]
    follow(crowd, "systems=all")
    click(crowd, "1-gram")
    assert names(crowd)[0] == "oracle"
    tag = "return getComputedStyle(document.querySelector('.ranked th'), '::after').content"
    assert crowd.execute_script(tag) == '"Oracles (stored)"'


def test_a_link_that_is_pasted_into_an_open_tab_scrolls_to_its_sentence(crowd):
    for _ in range(2):  # the second time, the address does not change
        crowd.execute_script("scrollTo(0, 0)")
        follow(crowd, "sentence=012")
        assert texts(crowd, "#list h3")[0] == "012"
        assert 0 <= box(crowd, "#list h3")["top"] - box(crowd, ".pager")["bottom"] < 20
        assert box(crowd, "#list h3")["top"] < 150
        assert texts(crowd, "#notice") == []


def test_a_link_says_what_the_page_lacks(crowd):
    faults = {
        "sentence=nope": "no sentence with the id “nope”",
        "sentence=003&search=zzz": "leaves out the sentence “003”",
        "system=<b>": "no system “<b>”",
        "a=s1&b=s9": "no system “s9”",
        "table=x": "no table “x”",
        "metric=x": "no metric “x”",
        "slice=x": "no slice “x”",
        "plot=99": "no plot “99”",
    }
    faults |= {
        f"sort={sort}": f"sort “{sort}”" for sort in ("x", "0.99.ascending", "9.1.ascending", "0.1.up")
    }
    for fragment, message in faults.items():
        follow(crowd, fragment)
        assert message in texts(crowd, "#notice")[0]
        assert names(crowd) == FIRST
    click(crowd, "Close", "#notice")
    assert texts(crowd, "#notice") == []


def exported(page, label, within="body"):
    click(page, f"Copy {label}", within)
    return pasted(page)


def test_the_csv_is_what_is_seen_with_its_marks_and_notes(crowd):
    def sheet():
        return pd.read_csv(io.StringIO(exported(crowd, "CSV")), dtype=str, keep_default_na=False)

    follow(crowd, f"system=wordy&system=s1&system={quote(MINE)}&slice=all&sort=0.1.ascending")
    frame = sheet()
    assert list(frame["system"]) == [f"'{MINE}", "wordy", "s1"]
    assert list(frame["marks"]) == ["ᵃ", "↕ᵇ", "ᵇ"]
    assert list(frame["ngram1_f1:significant"]) == ["", "", "1"]
    assert "ngram1_f1" in frame["best"][2].split()
    assert [name for name in frame if re.search(":(low|high|deep|long)", name)] == []
    assert "† leads the runner-up" in frame["caption"][0]
    assert "Brackets" not in frame["caption"][0] + texts(crowd, ".caption")[0]
    for note in ("8 of 11 rows are hidden", "↕ has a ΔC over", "ᵃ web; ᵇ news", ":significant stands for †"):
        assert note in frame["notes"][0]
    crowd.find_element(By.ID, "intervals").send_keys(Keys.SPACE)
    frame = sheet()
    assert "[{}, {}]".format(*frame.loc[0, ["ngram1_f1:low", "ngram1_f1:high"]]) == texts(crowd, ".detail")[0]
    assert "Brackets" in frame["caption"][0]


def test_the_latex_is_one_float_of_what_is_seen_and_compiles(crowd, typeset):  # noqa: F811
    follow(crowd, "sort=0.4.ascending&slice=all")
    seen = exported(crowd, "LaTeX")
    assert seen.count(r"\begin{table*}") == 1
    assert re.findall(r"^(\S+) .* & .*\d\.\d", seen, re.MULTILINE) == ["s2", r"=mine\_50\%", "s3", "s1"]
    for text in (
        r"\textbf{",
        r"$^\dagger$",
        "7 of 11 rows are hidden",
        r"\textsuperscript{b} (1) &",
        "(1)~Stored",
    ):
        assert text in seen
    assert not re.search(r"Brackets|\{\[\}|deep \(", seen)
    follow(crowd, "systems=all&intervals=1")
    whole = exported(crowd, "LaTeX")
    assert "floats; for one, show fewer" in texts(crowd, ".actions span")[0]
    printed = typeset(seen + whole.replace("tab:", "tab:whole"))
    assert set(texts(crowd, ".means .detail")) <= set(re.findall(r"\[.*?\]", printed))


def test_on_a_phone_long_names_leave_the_pager_whole(crowd):
    resize(crowd, 360)
    before = [box(crowd, id) for id in ("#previous", "#next")]
    follow(crowd, f"a={quote(MINE)}&b={quote(LONG)}")
    assert texts(crowd, "#count")[0].endswith(LONG)
    for old, new in zip(before, [box(crowd, id) for id in ("#previous", "#next")]):
        assert (new["width"], new["height"], new["right"]) == (old["width"], old["height"], old["right"])
    assert box(crowd, ".pager")["height"] < 90
    assert crowd.execute_script("return document.documentElement.scrollWidth") <= 360


def test_back_closes_an_enlarged_plot_and_closing_it_leaves_no_step_behind(crowd):
    click(crowd, "ΔC")
    sorted_view = crowd.current_url
    for close in (crowd.back, lambda: click(crowd, "Close", "dialog")):
        click(crowd, "Enlarge")
        assert texts(crowd, "dialog svg")
        close()
        wait(crowd, lambda: crowd.current_url == sorted_view and not texts(crowd, "dialog"))
        assert names(crowd)[0] == "s2"
    crowd.back()
    assert names(crowd) == FIRST


def test_a_logarithmic_axis_places_marks_as_the_written_plot_does(page):
    with drawing.style():
        axes = drawing.new_axes("", "", "")
        drawing.series(axes, [1, 30, 1000], [0.05, 3, 100], "curve", **drawing.pen(0))
        axes.set_yscale("symlog", linthresh=0.1, linscale=0.9)
        drawing.log_x(axes)
        plot = plot_data(drawing.finish(axes, ["curve"], ""), {})
    script = "return chart(arguments[0], arguments[0].series, 430, 250).drawn[0].marks.map(mark => mark.at)"
    ours, theirs = (
        np.array(page.execute_script(script, plot)),
        axes.transData.transform(axes.lines[0].get_xydata()),
    )
    shares = [(each[1] - each[0]) / (each[2] - each[0]) for each in (ours, theirs)]
    assert shares[0] == pytest.approx(shares[1], abs=0.002)
