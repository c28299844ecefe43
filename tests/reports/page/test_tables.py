"""Reading and sorting the page's tables."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.reports.page.reader import MINE, NAMES, choose, click, exported, follow, names, texts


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


def test_bold_the_marks_and_the_baseline_are_explained(google):
    explained = " ".join(texts(google, "#tables .caption"))
    for words in ("Bold is the best", "± is the standard deviation", "† differs from lead"):
        assert words in explained
    assert texts(google, ".baseline th") == ["lead"]


def test_sorting_ranks_all_sections_together_and_delta_c_by_its_size(crowd):
    click(crowd, "ΔC")
    assert names(crowd) == ["s2", MINE, "s3", "s1"]
    follow(crowd, "systems=all")
    click(crowd, "1-gram")
    assert names(crowd)[0] == "oracle"
    tag = "return getComputedStyle(document.querySelector('.ranked th'), '::after').content"
    assert crowd.execute_script(tag) == '"Oracles (stored)"'


def test_a_sort_holds_through_every_control_that_redraws_its_table(google):
    def sort():
        cells = "return [...document.querySelectorAll('.means .ranked tr:not([hidden])')].map(row => "
        cells += "Number(row.querySelector('td:not([hidden])').dataset.value))"
        figures = google.execute_script(cells)
        assert len(figures) > 5
        return texts(google, ".means [aria-sort=descending]"), figures == sorted(figures, reverse=True)

    click(google, "F1")
    for step in (
        lambda: choose(google, slice="long"),
        google.find_element(By.ID, "intervals").click,
        lambda: google.execute_script("document.querySelector('[value=s5]').click()"),
        google.refresh,
    ):
        step()
        assert sort() == (["F1"], True)
    click(google, "F1")
    assert texts(google, ".means [aria-sort=ascending]") == ["F1"]


def test_the_first_click_on_a_column_puts_the_best_first(page):
    script = """return [...document.querySelectorAll('thead [scope=col]:not([hidden]) button')].map(button => {
        button.click(); return [button.textContent, button.parentElement.ariaSort]})"""
    directions = {tuple(each) for each in page.execute_script(script)}
    low = {"integral", "gap, %", "bound, %", "nodes", "seconds", "shifted", "failed", "relaxed"}
    high = {"optimal", "agree", "fastest", "proved, %", "1-gram"}
    assert {each for each in directions if each[0] in low} == {(name, "ascending") for name in low}
    assert {each for each in directions if each[0] in high} == {(name, "descending") for name in high}


def test_the_fewest_errors_come_first(crowd):
    click(crowd, "drop")
    assert texts(crowd, "[aria-sort=ascending]") == ["drop"]


def test_differences_in_delta_c_are_ranked_as_the_systems_are(google):
    differences = "#tables article:nth-of-type(2)"
    click(google, "ΔC", differences)
    assert texts(google, f"{differences} [scope=row]")[0] == "s8"


def test_the_opening_view_has_the_best_of_every_column(google):
    assert len(names(google)) == 6  # two that were run, three that lead by F1, and the best by ΔC
    assert "s8" in names(google)


def test_with_a_baseline_the_caption_says_where_the_best_leads(google):
    said = texts(google, ".means .caption")[0].partition("leads the runner-up at p < 0.05 in ")[2]
    assert said.startswith("F1, R-1, R-L, ")  # two rows share the best R-2


def test_a_row_with_no_figure_in_the_slice_is_left_out(google):
    follow(google, "systems=all&slice=all")
    assert {"Tagger", "SLAHAN"} <= set(names(google))
    choose(google, slice="deep")
    assert texts(google, ".published th") == []  # the papers have no figure for this slice
    assert texts(google, ".omission") == []
    assert exported(google, "CSV").count("\n") == len(names(google)) + 1


def test_figures_line_up_whether_or_not_they_have_a_deviation(google):
    follow(google, "systems=all")
    script = """return [...document.querySelectorAll('.means td[data-value]:nth-child(2)')].map(cell => {
        const range = new Range(); range.selectNode(cell.firstChild);
        return Math.round(range.getBoundingClientRect().right)})"""
    assert len(set(google.execute_script(script))) == 1
