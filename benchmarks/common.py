"""What the benchmarks share: parsed sentences and fitted systems."""

from typing import TypeVar

from compsuite.cache import cache_folder
from compsuite.compressor import Compression, Compressor
from compsuite.matrix.data import Dataset
from compsuite.parsing import Parser
from compsuite.sentence import Example

C = TypeVar("C", bound=Compressor)
EXACT_SYSTEMS = ("clarke-lapata", "td-lambda-exact")


def parsed_test(corpus: str) -> list[Example]:
    return Dataset(corpus, Parser()).split("test", parsed=True)


def fitted(system: C, corpus: str) -> C:
    """The system, fitted as a run would fit it, and warmed up."""
    dataset, system.cache = Dataset(corpus, Parser()), cache_folder("checkpoints")
    if "text" in system.needs:
        system.pretrain(dataset.text)
    system.fit(dataset.split("train", parsed=True), dataset.split("dev", parsed=True))
    system.warm_up()
    return system


def is_native_proof(output: Compression) -> bool:
    return (output.status, output.backend) == ("optimal", "native")
