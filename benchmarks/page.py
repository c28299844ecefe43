"""The size of the page with all stored Google baselines, and the time of a search beside that of its first load.

    python -m benchmarks.page

A search's time runs from the keystroke to the new list's layout. It needs Chromium and selenium, and exits 1 if the
page has 10 MB or more, or if a search takes longer than the load.
"""

import sys
import tempfile
from pathlib import Path

import compsuite
from benchmarks import harness
from benchmarks.browser import open_browser

QUERIES = ["the", "don't", "police said", "$", "540", "gov*", "no-such-word"]
SEARCH = """
const box = document.getElementById("search"), start = performance.now();
box.value = arguments[0];
box.dispatchEvent(new Event("input"));
document.body.offsetHeight;
return performance.now() - start;
"""


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, open_browser() or sys.exit("needs Chromium") as browser:
        run, page = compsuite.baselines("google"), Path(scratch, "page.html")
        compsuite.report(run, format="html", baseline="lead", out=page)
        browser.get(page.as_uri())
        load = browser.execute_script("return performance.getEntriesByType('navigation')[0].loadEventStart")
        slowest, size = max(browser.execute_script(SEARCH, query) for query in QUERIES), page.stat().st_size
    print(f"{run.outputs['system'].nunique()} systems at both budgets: {size / 1e6:.1f} MB")
    print(
        f"first load {load:.0f} ms; slowest of {len(QUERIES)} searches {slowest:.0f} ms, {slowest / load:.2f} of it"
    )
    return size < 10_000_000 and slowest <= load


if __name__ == "__main__":
    harness.run(main)
