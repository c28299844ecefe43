"""Parsed test sentences and fitted systems, for the scripts that time a system apart from a run."""

import tempfile
from pathlib import Path
from typing import TypeVar

import compsuite
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.sentence import Example
from compsuite.matrix.data import Dataset
from compsuite.systems.specs import SystemSpec
from compsuite.tokens.parsing import Parser

C = TypeVar("C", bound=Compressor)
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
