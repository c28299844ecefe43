"""A browser, and three pages to open in it."""

from unittest import mock

import pytest

from compsuite import report
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import Options
from compsuite.reports.page import document
from compsuite.reports.tables.errors import error_tables
from compsuite.reports.tables.scores import ScoreTables
from compsuite.results.manifest import Training
from tests.conftest import require
from tests.reports.page.reader import LONG, MARKUP, MINE, resize
from tests.reports.runs import WORDS, change, every_kind, make_run

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks.browser import open_browser

SEARCHED = {
    1: "do n't",
    2: "city 's",
    3: "$ 48,000",
    4: "cart 007 48",
    5: "art",
    6: "do n't have",
    8: "can not go",
    9: "Québec Łódź",
    10: "Quebec Straße",
    11: "東京タワー काम",
}
CODE = {"mine": "0a"}
DELTAS = {"s1": -3.0, "s2": 0.5, "s3": 2.0, MINE: -1.0, "wordy": 20.0}


@pytest.fixture(scope="module")
def browser():
    require(session := open_browser(), "needs chromium and chromedriver")
    with session:
        yield session


@pytest.fixture(scope="session")
def run():
    run = every_kind(words=WORDS + MARKUP, notes=MARKUP)
    run.sentences.at[7, "words"][0] = "Zeppelin"
    for row, text in SEARCHED.items():
        run.sentences.at[row, "words"][: len(text.split())] = text.split()
    return change(run, "copy", [0], keep=None, text=MARKUP[1], not_deletion=1)


@pytest.fixture(scope="session")
def address(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    other = make_run({"lone": 0.2}, corpus="other", count=3)
    report(run, other, format="html", examples=1, baseline="copy", resamples=100, out=path)
    return path.as_uri()


@pytest.fixture(scope="session")
def crowd_address(tmp_path_factory):
    """The user's system among stored ones, with a table whose rows are not systems."""
    shares = {MINE: 0.2, "twin": 0.2, "oracle": 0.01, "wordy": 0.02, LONG: 0.4}
    shares |= {f"s{number}": number / 20 for number in (1, 2, 3, 5, 6, 7)}
    stored = {"origin": "stored", "section": "Stored", "training": Training(data="news")}
    traits = dict.fromkeys(shares, stored) | {MINE: {"training": Training(data="web"), "code": CODE}}
    traits |= {"oracle": stored | {"oracle": True}, "s7": stored | {"note": "A note on s7."}}
    run = make_run(shares, traits=traits, count=16, seeds=3)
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


@pytest.fixture(scope="session")
def google_address(tmp_path_factory):
    """A plug-in and a built-in that were run, among stored and published rows, with a baseline."""
    shares = {"mine": 0.3, "lead": 0.35, "s1": 0.01} | {
        f"s{number}": 0.1 + number / 50 for number in range(2, 9)
    }
    traits = {name: {"origin": "stored", "section": "Stored"} for name in shares} | {"lead": {}}
    run = make_run(shares, traits=traits | {"mine": {"code": CODE}}, corpus="google", count=14, seeds=3)
    for system in shares:
        change(run, system, delta_c=0.1 if system == "s8" else 1.0)
    change(run, "s2", rouge2_r=99.0)
    change(run, "s1", rouge2_r=99.0)
    path = tmp_path_factory.mktemp("google") / "report.html"
    report(run, format="html", baseline="lead", resamples=100, out=path)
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


@pytest.fixture
def google(browser, google_address):
    yield from visit(browser, google_address)
