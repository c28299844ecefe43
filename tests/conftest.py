import os

import pytest
from hypothesis import settings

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
