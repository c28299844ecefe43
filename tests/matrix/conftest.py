import os
import signal
import subprocess
import sys

import pytest

from compsuite.core.cache import cache_folder
from tests.helpers import write
from tests.matrix.support import COUNTING, WORDS


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    """An empty working folder, a cache with no fits or outputs, and a mark by which this test's processes are found."""
    (tmp_path / "cache").mkdir()
    for part in ("corpora", "parses"):
        (tmp_path / "cache" / part).symlink_to(cache_folder(part))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COMPSUITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TEST_FOLDER", str(tmp_path))


@pytest.fixture
def corpus(tmp_path):
    """Eight sentences, each named by its first word. They come parsed, so no test waits for spaCy."""

    def sentence(first):
        rows = enumerate(zip([first, "old", "boats", "sank"], "1011"), 1)
        return f"# sent_id = {first}\n" + "".join(
            f"{n}\t{w}\t_\tX\t_\t_\t{n - 1}\tdep\t_\tKeep={k}\n" for n, (w, k) in rows
        )

    return write(tmp_path / "eight.conllu", "\n".join(map(sentence, WORDS)))


@pytest.fixture
def counting(tmp_path):
    return write(tmp_path / "plug" / "counting.py", COUNTING)


@pytest.fixture
def start():
    """Start the command, or another module, as a real process. None outlives the test."""
    started = []
    # A suite started in the background ignores Ctrl-C, and its children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)

    def launch(*arguments, module="compsuite", **options):
        options = {"stdout": subprocess.DEVNULL, "env": os.environ} | options
        started.append(subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], **options))
        return started[-1]

    yield launch
    signal.signal(signal.SIGINT, before)
    for process in started:
        process.kill()
        process.communicate()
