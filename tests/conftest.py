import json
import os
import signal
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from compsuite.cli import main
from compsuite.core.cache import cache_folder
from compsuite.corpora.demo import Demo
from compsuite.systems import parcels, registry
from compsuite.systems.sources import own_files
from compsuite.tokens.parsing import Parser
from tests.helpers import write
from tests.processes import COUNTING, WORDS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


# A test that uses one of these is slow: it reads a real corpus, trains, or starts other programs.
SLOW_FIXTURES = {
    "mirror",
    "parser",
    "encoder",
    "build",
    "browser",
    "typeset",
    "workers",
    "start",
    "real_server",
    "heavy",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def require(present, reason):
    """Skip for want of something optional. With COMPSUITE_TEST_ALL set, that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("COMPSUITE_TEST_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMPSUITE_CACHE", str(tmp_path_factory.mktemp("cache")))
        # Commands that tests start must run this checkout, whatever copy is installed.
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def mirror():
    location = os.environ.get("COMPSUITE_MIRROR")
    require(location, "needs the real corpora: set COMPSUITE_MIRROR")
    return location


@pytest.fixture(scope="session")
def parser():
    parser = Parser()
    require(parser.installed, "needs a parser: python -m spacy download en_core_web_sm")
    return parser


@pytest.fixture(scope="session")
def demo():
    return Demo()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory, demo):
    """The folder of a tiny BERT with random weights, and room for 28 pieces."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    words = {word.lower() for example in demo.train()[:32] for word in example.sentence.words}
    pieces = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words | set(pieces))]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizer"}))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), max_position_embeddings=32, **sizes)
    torch.manual_seed(0)
    transformers.BertForTokenClassification(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def _forget_plugins(monkeypatch):
    for each in (registry.systems, registry.backends, registry.corpora, registry.metrics):
        monkeypatch.setattr(each, "added", {})
        monkeypatch.setattr(each, "origins", {})


@pytest.fixture(autouse=True)
def _tests_are_no_users_package(monkeypatch):
    """Else a worker that is sent a test's function would import every test module, and all that those import."""
    monkeypatch.setattr(parcels, "own_files", lambda names, *more: own_files(set(names) - {"tests"}, *more))


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Call the command in a scratch folder. Gives its exit code, output and error output."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capfd.readouterr()

    return call


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder, a cache with no fits or outputs, and a mark by which this test's processes are found."""
    (tmp_path / "cache").mkdir()
    for part in ("corpora", "parses"):
        (tmp_path / "cache" / part).symlink_to(cache_folder(part))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COMPSUITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TEST_FOLDER", str(tmp_path))


@pytest.fixture
def workers(workspace):
    """For a test whose systems run in worker processes."""


@pytest.fixture
def heavy():
    """For a test that trains a system, draws a run's plots or waits for a time limit, and needs no fixture for it."""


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
