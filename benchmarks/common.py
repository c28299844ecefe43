"""What the benchmarks share: parsed sentences, fitted systems and earlier commits."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import compsuite
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.sentence import Example
from compsuite.matrix.data import Dataset
from compsuite.systems.specs import SystemSpec
from compsuite.tokens.parsing import Parser

C = TypeVar("C", bound=Compressor)
ROOT = Path(__file__).parents[1]
EXACT_SYSTEMS = ("clarke-lapata", "td-lambda-exact")


def parsed_test(corpus: str) -> list[Example]:
    return Dataset(corpus, Parser()).split("test", parsed=True)


def fitted(system: C, corpus: str) -> C:
    """The system, fitted as a run would fit it, and warmed up."""
    dataset = Dataset(corpus, Parser())
    if "text" in system.needs:
        system.pretrain(dataset.text)
    system.fit(dataset.split("train", parsed=True), dataset.split("dev", parsed=True))
    system.warm_up()
    return system


def trained(spec: str, corpus: str) -> Compressor:
    """A system with the model that `compsuite run` has cached, which is fitted now if there is none."""
    system = SystemSpec.parse(spec).build()
    with tempfile.TemporaryDirectory() as scratch:
        system.load(compsuite.train(spec, corpus, Path(scratch, "model")))
    system.warm_up()
    return system


def is_native_proof(output: Compression | str) -> bool:
    return isinstance(output, Compression) and (output.status, output.backend) == ("optimal", "native")


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    """A folder with the project's files at that commit."""
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.run(
            ["git", "archive", commit], cwd=ROOT, check=True, stdout=subprocess.PIPE
        ).stdout
        subprocess.run(["tar", "-x"], cwd=folder, input=files, check=True)
        yield Path(folder)


def compile_code(code: Path) -> Path:
    """Write a checkout's bytecode, as an install does."""
    for folder in ("compsuite", "solvers", "neural", "reports"):
        compileall.compile_dir(code / folder, quiet=2)
    return code


def command_seconds(code: Path, arguments: Sequence[str], folder: Path) -> float:
    """The time of a checkout's command in a new process. It works in the folder, and has its caches there."""
    places = {"PYTHONPATH": code, "COMPSUITE_CACHE": folder / "cache", "NUMBA_CACHE_DIR": folder / "numba"}
    command, environment = [sys.executable, "-m", "compsuite", *arguments], os.environ | places
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started
