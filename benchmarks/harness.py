"""The harness of the timing scripts: their flags and exit code, the clocks, and commands run from any commit."""

import compileall
import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import typer

K = TypeVar("K")
ROOT = Path(__file__).parents[1]


def run(main: Callable[..., bool | None]) -> None:
    """Run a script. The parameters of `main` are its flags, and it returns whether its checks held, if it has any."""

    @functools.wraps(main)
    def checked(**flags: Any) -> None:
        sys.exit(0 if main(**flags) in (True, None) else 1)

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=sys.modules[main.__module__].__doc__)(checked)
    app()


def seconds(call: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    """The time that a call takes."""
    started = clock()
    call()
    return clock() - started


def medians(measurements: Mapping[K, Callable[[], float]], repeats: int) -> dict[K, float]:
    """The median of each measurement. They take turns, so that a machine whose speed drifts slows all alike."""
    rounds = [[measure() for measure in measurements.values()] for _ in range(repeats)]
    return dict(zip(measurements, map(statistics.median, zip(*rounds))))


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    """A temporary folder with the project's files at that commit, and their bytecode, as after an install."""
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x"], cwd=folder, input=files.stdout, check=True)
        compileall.compile_dir(folder, quiet=2)
        yield Path(folder)


def python_seconds(arguments: Sequence[str], folder: Path, code: Path = ROOT, stdin: str = "") -> float:
    """The time of Python in a new process, on a checkout's code. It works in the folder, and has its caches there."""
    places = {"PYTHONPATH": code, "COMPSUITE_CACHE": folder / "cache", "NUMBA_CACHE_DIR": folder / "numba"}
    command, environment = [sys.executable, *arguments], os.environ | places
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=environment, input=stdin, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return time.perf_counter() - started


def cold_seconds(*arguments: str, code: Path = ROOT) -> float:
    """The time of a compsuite command in a new process, with empty caches."""
    with tempfile.TemporaryDirectory() as scratch:
        return python_seconds(["-m", "compsuite", *arguments], Path(scratch), code)
