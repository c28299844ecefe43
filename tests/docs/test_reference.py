import importlib.util
import re
import subprocess
import sys
from pathlib import Path

from compsuite.core.compressor import STATUSES
from compsuite.results.run import OUTPUT_COLUMNS, TUNING_COLUMNS
from compsuite.results.summary import SUMMARY_COLUMNS
from docs.tools import reference
from tests.conftest import require
from tests.helpers import write

ROOT = Path(__file__).parents[2]


def test_the_reference_is_that_of_the_code():
    pages = reference.pages()
    assert {*reference.PAGES.iterdir()} - {*pages} == {reference.PAGES / "files.md"}
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run python -m docs.tools.reference"


def test_the_page_on_files_has_the_true_columns_and_statuses():
    text = (reference.PAGES / "files.md").read_text(encoding="utf-8")
    for columns in (SUMMARY_COLUMNS, OUTPUT_COLUMNS, [*TUNING_COLUMNS, "train_corpus", "train_size"]):
        assert f"`{','.join(columns)}`" in text
    assert {*STATUSES} <= {*re.findall(r"`(\w+)`", text)}


def test_the_site_fails_on_each_broken_link_and_on_no_other(tmp_path):
    require(importlib.util.find_spec("mkdocs"), "needs mkdocs")
    settings = (ROOT / "mkdocs.yml").read_text(encoding="utf-8").partition("\nnav:")[0]
    write(tmp_path / "mkdocs.yml", settings.replace("docs/tools", (ROOT / "docs" / "tools").as_posix()))
    write(tmp_path / "examples" / "here.py", "")
    write(tmp_path / "CHANGELOG.md", "# Changes")
    write(tmp_path / "README.md", "# Top λ\n[a](docs/page.md#part) [b](examples/gone.py)")
    write(tmp_path / "CONTRIBUTING.md", "[c](docs/page.md#gone)")
    write(
        tmp_path / "docs" / "page.md", "# Part\n[d](../README.md#top-λ) [e](../examples/here.py) [f](gone.md)"
    )
    command = [sys.executable, "-m", "mkdocs", "build", "--strict"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 1
    assert sorted(re.findall(r"contains a link '(\S+)'", done.stderr)) == [
        "docs/page.md#gone",
        "examples/gone.py",
        "gone.md",
    ]
