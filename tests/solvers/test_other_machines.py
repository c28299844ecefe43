import os
import subprocess
import sys
import tempfile
from unittest import mock

import numpy as np
import pulp
import pytest

from compsuite import CompsuiteError
from compsuite.solvers import Problem, solve
from tests.helpers import write


@pytest.mark.parametrize("cache", ["cache", "file/cache"])
def test_code_is_compiled_where_neither_the_install_nor_the_home_folder_can_be_written(tmp_path, cache):
    """A file stands where each folder would be, since root may write to any folder."""
    source = """
        from compsuite.solvers.jit import compiled
        print(compiled()(lambda x: x + 1)(1))
        """
    for name in ("__pycache__", "file"):
        write(tmp_path / name, "")
    places = {"HOME": "file", "XDG_CACHE_HOME": "file", "NUMBA_CACHE_DIR": "file", "COMPSUITE_CACHE": cache}
    environment = os.environ | {name: str(tmp_path / place) for name, place in places.items()}
    assert (
        subprocess.check_output([sys.executable, write(tmp_path / "s.py", source)], env=environment) == b"2\n"
    )
    assert len(list(tmp_path.rglob("*.nbi"))) == (cache == "cache")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_cbc_that_cannot_start_says_what_to_do(tmp_path, monkeypatch):
    program = write(tmp_path / "cbc", "for another processor")
    program.chmod(0o755)
    monkeypatch.setattr(pulp.PULP_CBC_CMD, "pulp_cbc_path", str(program))
    with pytest.raises(CompsuiteError, match=r"Exec format error.*use backend=highs or backend=cpsat$"):
        solve(Problem(np.ones(2)), "cbc")
    monkeypatch.setattr(subprocess, "check_output", mock.Mock(side_effect=OSError(86, "Bad CPU type")))
    with pytest.raises(CompsuiteError, match="install Rosetta"):
        solve(Problem(np.ones(2)), "cbc")


def test_cbc_reads_its_start_by_a_bare_name_in_a_temporary_folder_with_a_space(tmp_path, monkeypatch):
    """On Windows, CBC puts its working folder before the name of a start, even of an absolute one."""
    (scratch := tmp_path / "Zoë van Dijk").mkdir()
    for name in ("TMPDIR", "TMP", "TEMP"):
        monkeypatch.setenv(name, str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.chdir(tmp_path)
    logs, run = [], subprocess.check_output
    monkeypatch.setattr(subprocess, "check_output", lambda *a, **k: logs.append(run(*a, **k)) or logs[-1])
    found = solve(Problem([1.0, 3.0, 2.0], max_length=2), "cbc", start=[True, False, False])
    assert (found.status, found.keep) == ("optimal", (False, True, True))
    assert b"opening mipstart file ./start.mst" in logs[0]
    assert b"values read for 3 variables" in logs[0]
    assert list(tmp_path.rglob("*")) == [scratch]


def test_pulp_is_loaded_late_and_without_highspy(tmp_path):
    """The real highspy breaks OR-Tools by being imported, so a stand-in that notes its import is enough."""
    write(tmp_path / "highspy.py", "print('highspy was imported')\nraise ImportError")
    source = """
        import sys
        import compsuite.solvers
        assert not {"pulp", "scipy", "numba"} & sys.modules.keys()
        from compsuite.solvers import Problem, solve, solve_with
        from compsuite.solvers import problem_files
        from compsuite.solvers.backends import cbc
        assert solve_with is cbc.solve_with
        print(*(solve(Problem([1.0, 2.0]), backend).objective for backend in ("cbc", "cpsat")))
        try:
            import highspy
        except ImportError:
            pass
        """
    said = subprocess.check_output([sys.executable, write(tmp_path / "s.py", source)], text=True)
    assert said.splitlines() == ["3.0 3.0", "highspy was imported"]
