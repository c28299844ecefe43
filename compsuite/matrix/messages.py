"""What passes between the runner and its workers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from compsuite.budget import Budget
from compsuite.sentence import Example, Mask, Sentence

if TYPE_CHECKING:
    from compsuite.matrix.shipping import Parcel


@dataclass(frozen=True)
class Setup:
    """How to construct one system. `key` stands for everything that decides its fitted state."""

    system: str
    parcels: tuple[Parcel, ...] = ()
    seed: int = 0
    timeout: float = 60.0
    fit_timeout: float = 60.0
    device: str = "auto"
    use_cache: bool = False
    key: str = ""


@dataclass(frozen=True)
class Traits:
    """What a constructed system says about itself. `files` are the paths that its outputs depend on."""

    needs: frozenset[str] = frozenset()
    deterministic: bool = True
    honours_budget: bool = True
    oracle: bool = False
    batch_size: int = 1
    threads: int | None = None
    backend: str | None = None
    files: tuple[str, ...] = ()


class Training(NamedTuple):
    """The arguments of `pretrain` and `fit`. None means that the call is not made."""

    text: list[tuple[str, ...]] | None = None
    splits: tuple[list[Example], list[Example]] | None = None


class Item(NamedTuple):
    sentence: Sentence
    budget: Budget
    keep_attention: bool = False


class Output(NamedTuple):
    """One sentence's result. An output that is not a deletion has `words` in place of `keep`."""

    keep: Mask | None
    status: str = "heuristic"
    relaxed: bool = False
    objective: float | None = None
    backend: str | None = None
    seconds: float | None = None
    error: str | None = None
    attention: list[list[float]] | None = None
    words: tuple[str, ...] = ()

    @classmethod
    def failure(cls, sentence: Sentence, error: str, seconds: float | None = None, status: str = "error") -> Output:
        return cls((False,) * len(sentence), status, seconds=seconds, error=error)
