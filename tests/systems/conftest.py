import pytest


@pytest.fixture(autouse=True)
def _with_workers(workers):
    pass
