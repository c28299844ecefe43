"""The panel in which systems are chosen, and whatever else opens over the page."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.reports.page.reader import click, follow, texts, wait


def press(page, keys):
    ActionChains(page).send_keys(keys).perform()


def test_the_panel_closes_when_the_focus_leaves_it(crowd):
    crowd.find_element(By.TAG_NAME, "summary").click()
    crowd.find_elements(By.CSS_SELECTOR, "#systems input")[-2].send_keys(Keys.TAB)
    assert texts(crowd, ".panel")
    press(crowd, Keys.TAB)
    assert texts(crowd, ".panel") == []


def test_escape_closes_whatever_is_open_wherever_the_focus_is(crowd):
    follow(crowd, "system=nope")
    crowd.execute_script("document.getElementById('systems').open = true")
    assert len(texts(crowd, ".panel, #notice")) == 2
    press(crowd, Keys.ESCAPE)
    assert texts(crowd, ".panel, #notice") == []
    mark = crowd.find_element(By.CSS_SELECTOR, ".series .marks")
    crowd.execute_script("arguments[0].scrollIntoView({block: 'center'})", mark)
    point = ActionChains(crowd, duration=0).move_to_element
    wait(crowd, lambda: point(mark).perform() or texts(crowd, ".tip"))
    press(crowd, Keys.ESCAPE)
    assert texts(crowd, ".tip") == []
    click(crowd, "Enlarge")
    press(crowd, Keys.ESCAPE)
    wait(crowd, lambda: not texts(crowd, "dialog"))


def test_a_built_in_that_was_run_here_is_not_called_the_user_s_own(google):
    google.find_element(By.TAG_NAME, "summary").click()
    assert texts(google, "#groups fieldset")[:2] == ["Your ownmine", "Run herelead"]
    assert set(texts(google, ".own th, .own .name")) == {"mine"}
