from unittest import mock

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks import results_page


def test_the_results_page_and_the_readmes_table_are_those_of_the_store(mirror):
    pages = results_page.pages()
    assert all("| `transformer-ilp` |" in text for text in pages.values())
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, "run python -m benchmarks.results_page"
