"""The plots that the page draws."""

from xml.etree import ElementTree

import numpy as np
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from compsuite.reports.page.plots import plot_data
from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.series import Axis, Series
from tests.reports.page.reader import MINE, box, click, follow, plotted, saved, texts
from tests.reports.runs import HOSTILE


def test_the_plots_load_with_no_request(page):
    assert len(texts(page, ".gallery svg:has(.marks)")) == len(texts(page, ".gallery figure")) - 1 > 9
    assert page.execute_script("return document.querySelector('.attention img').naturalWidth")
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_each_plot_is_enlarged_and_saved_and_attention_can_be_read(page, tmp_path):
    assert texts(page, ".gallery button") == ["Enlarge", "Save SVG"] * len(texts(page, ".gallery figure"))
    small = page.find_element(By.CSS_SELECTOR, ".gallery svg").size["width"]
    click(page, "Enlarge")
    assert page.find_element(By.CSS_SELECTOR, "dialog svg").size["width"] > 2 * small
    file = saved(page, "SVG", tmp_path / "*.svg", "dialog")
    assert set(HOSTILE) <= set(ElementTree.parse(file).getroot().itertext())
    scale = "const i = document.querySelector('.attention img');"
    scale += "return i.getBoundingClientRect().width / i.naturalWidth"
    assert 7 * 96 / 72 * page.execute_script(scale) >= 12  # its words are set in 7 pt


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


def test_a_logarithmic_axis_places_marks_as_the_written_plot_does(page):
    plot = Plot(
        ["curve"], "", "", Axis("", "log"), Axis("", "symlog"), [Series("", [1, 30, 1000], [0.05, 3, 100])]
    )
    script = """const [plot] = arguments[0].plots, series = {...plot.series[0], ...arguments[0].pens[0]};
        return chart(plot, [series], 430, 250).drawn[0].marks.map(mark => mark.at)"""
    [axes] = plot.figure.axes
    ours = np.array(page.execute_script(script, plot_data([plot])))
    theirs = axes.transData.transform(axes.lines[0].get_xydata())
    shares = [(each[1] - each[0]) / (each[2] - each[0]) for each in (ours, theirs)]
    assert shares[0] == pytest.approx(shares[1], abs=0.002)


def test_styles_are_dealt_among_the_systems_that_are_shown(google):
    script = """return [...document.querySelectorAll('.gallery svg')].map(svg => Object.fromEntries(
        [...svg.querySelectorAll('.series:has(.marks)')].map(series => [series.dataset.name, [
            series.getAttribute('stroke'),
            series.querySelector('.marks').getAttribute('d').split('Z')[0].split('L').length]])))"""
    follow(google, "system=mine&system=s8")  # the first and the tenth
    first, *others = google.execute_script(script)
    assert (first["mine"][0], first["s8"][0]) == ("#0072b2", "#d55e00")  # blue and red
    assert first["mine"][1] > 12 > first["s8"][1]  # a circle and a square
    assert others == [first] * 3
