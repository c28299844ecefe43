"""Reading and sorting the page's tables."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.reports.page.reader import MINE, NAMES, click, follow, names, texts


def test_tables_sort_by_keyboard_and_return_to_their_order(page, run):
    page.execute_script('document.querySelector("#tables article").remove()')  # that of the back ends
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


def test_the_legend_explains_bold_the_marks_and_the_baseline(page):
    legend = dict(zip(texts(page, "#legend dt"), texts(page, "#legend dd")))
    assert legend.keys() >= {"Bold", "±", "†"}
    assert legend["Baseline"].startswith("copy,")
    assert set(texts(page, ".baseline th")) == {"copy"}


def test_sorting_ranks_all_sections_together_and_delta_c_by_its_size(crowd):
    click(crowd, "ΔC")
    assert names(crowd) == ["s2", MINE, "s3", "s1"]
    follow(crowd, "systems=all")
    click(crowd, "1-gram")
    assert names(crowd)[0] == "oracle"
    tag = "return getComputedStyle(document.querySelector('.ranked th'), '::after').content"
    assert crowd.execute_script(tag) == '"Oracles (stored)"'
