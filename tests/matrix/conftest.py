import pytest

from compsuite.matrix import dispatch


@pytest.fixture(autouse=True)
def _with_workers(workers):
    pass


@pytest.fixture
def fits(monkeypatch):
    """The names of the learners whose models have been fitted."""
    fitted, add = [], dispatch.write_model
    monkeypatch.setattr(dispatch, "write_model", lambda *given: fitted.append(given[0].name) or add(*given))
    return fitted
