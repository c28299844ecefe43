import os
from pathlib import Path

import pytest
from hypothesis import settings

from compsuite import registry
from compsuite.cli import main
from compsuite.corpora.demo import Demo
from compsuite.parsing import Parser

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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


@pytest.fixture(autouse=True)
def _forget_plugins(monkeypatch):
    for each in (registry.systems, registry.backends, registry.corpora, registry.metrics):
        monkeypatch.setattr(each, "added", {})
        monkeypatch.setattr(each, "origins", {})


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Call the command in a scratch folder. Gives its exit code, output and error output."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capfd.readouterr()

    return call
