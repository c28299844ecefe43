import os
import subprocess
import sys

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
    with pytest.raises(CompsuiteError, match=r"backend=highs.*Rosetta"):
        solve(Problem(np.ones(2)), "cbc")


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
