"""The interface that every system implements, and the value that it returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.sentence import Example, Mask, Sentence

Status = Literal["optimal", "feasible", "heuristic", "timeout", "unsolved", "error"]
STATUSES = get_args(Status)
FAILURES = ("timeout", "unsolved", "error")
DEFAULT_TIMEOUT = 60.0
NEEDS = {
    "parse": "sentences with tags, heads, deps and entities",
    "train": "a call of fit",
    "train-if-free": "a call of fit, but only for the budget `free`",
    "text": "a call of pretrain, with the corpus's extra plain text",
    "dev": "a call of calibrate after fit or load, with the training corpus's dev split",
    "no-fit": "no call of fit or pretrain, although the class defines them",
    "references": "a call of reveal before each sentence, which makes the system an oracle",
}


def as_mask(values: Sequence[bool]) -> Mask:
    keep = values.tolist() if hasattr(values, "tolist") else list(values)
    if {*map(type, keep)} == {bool}:
        return tuple(keep)
    if keep.count(True) + keep.count(False) != len(keep):
        raise CompsuiteError("keep must hold True or False for each word, not positions, words or scores")
    return tuple(map(bool, keep))


class NoFeasibleProblemError(RuntimeError):
    """A back end has called all of a method's problems infeasible. `infeasible` is their number."""

    infeasible = 0


@dataclass(frozen=True, kw_only=True)
class SolverFacts:
    """What is known of a back end's search. `Solution` and `Compression` have these fields, and so has each output."""

    backend: str | None = None
    bound: float | None = None
    nodes: int | None = None
    infeasible: int = 0
    incumbents: Sequence[Any] = field(default=(), compare=False, repr=False)
    solving_seconds: float | None = field(default=None, compare=False)


FACTS = tuple(each.name for each in fields(SolverFacts))


def facts_of(found: SolverFacts) -> dict[str, Any]:
    """The fields of `SolverFacts` by name, without those of a subclass."""
    return {name: getattr(found, name) for name in FACTS}


@dataclass(frozen=True)
class Compression(SolverFacts):
    """A keep-mask with one value for each word, and how it was found.

    `relaxed` says that linguistic constraints were dropped to meet the budget. `attention` is an optional matrix for
    plots: a row for each word, with the root's weight first and then one for each word.

    The other fields are given by keyword. `backend` names the solver that produced the mask. `bound` and `nodes` are
    the solver's, and `infeasible` counts the stricter problems that it said have no solution. `incumbents` has the
    seconds and the objective of each better mask that it found. `solving_seconds` is the time spent in the solver.
    """

    keep: Sequence[bool]
    status: Status = "heuristic"
    objective: float | None = None
    relaxed: bool = False
    attention: Sequence[Sequence[float]] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep", as_mask(self.keep))
        if self.status not in STATUSES:
            raise unknown("status", self.status, STATUSES)


class Compressor(ABC):
    """A sentence compressor. Only `compress` is required; options and `seed` are constructor keywords."""

    needs: Collection[str] = frozenset()
    """What the runner must provide, as in {"parse"}. Defining `fit` or `pretrain` asks for their data too."""
    deterministic: bool = False
    """True if the seed changes nothing, so that one run stands for all seeds."""
    honours_budget: bool = True
    """False for a system that ignores the budget by design. Tables set it apart."""
    honours_guards: bool = False
    """True for a system that obeys a budget's `keep` and `requires`. Only those can compress raw text."""
    oracle: bool = False
    """True for a system that has seen the test references. Tables set it apart."""
    batch_size: int = 32
    """The most sentences in one call of `compress_batch`, if the class defines its own."""
    decode_options: Collection[str] = frozenset()
    """The options that play no part in `fit`. Systems that differ only in these share one fit, made with their
    defaults, if they have `save` and `load`. Only these may differ from a saved model's."""
    trained_on: str | None = None
    """For a system that comes trained: the name of its training data, for tables. "none" says that it has none."""
    knows_language: str | None = None
    """The code of the one language that it knows, or "any". By default that is its training corpus's, if it learns."""
    version: Any = None
    """If set, the system is cached, and this stands for its code: outputs outlive edits until it is changed."""
    depends_on: Collection[str | Path] = ()
    """The files or folders that it reads. Setting it, even to [], says that there are no others, so that a
    plug-in is cached."""

    # The runner sets these after construction.
    timeout: float = DEFAULT_TIMEOUT
    """Seconds allowed for one sentence."""
    device: str = "auto"
    """Where a network should run: auto, cpu, cuda or mps."""
    cache: Path | None = None
    """A folder for work worth keeping between runs; None under --no-cache."""
    fit_checkpoint: Path | None = None
    """A file of this fit's own, from which `fit` can resume if it is interrupted; None if it is not cached."""

    seed: int = 0
    """The seed of its random choices. If you give it, it takes the place of the run's seeds."""

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    @abstractmethod
    def compress(self, sentence: Sentence, budget: Budget) -> Compression | str:
        """Choose the words to keep, or give the compression as text."""

    def compress_batch(
        self, sentences: Sequence[Sentence], budgets: Sequence[Budget]
    ) -> Sequence[Compression | str | Exception]:
        """Compress several sentences; a sentence's output must not depend on the others.

        An exception in the list fails that sentence alone.
        """
        return [self.compress(sentence, budget) for sentence, budget in zip(sentences, budgets)]

    def pretrain(self, text: Sequence[Sequence[str]]) -> None:  # noqa: B027
        """Take tokenised sentences that have no references. It is called before `fit`."""

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:  # noqa: B027
        """Learn from `train`, and tune settings on `dev`."""

    def calibrate(self, dev: Sequence[Example]) -> None:  # noqa: B027
        """Set how a fitted or loaded system decodes. It is called if `needs` has "dev"."""

    def reveal(self, references: Sequence[Mask]) -> None:  # noqa: B027
        """Take the references of the sentence that `compress` gets next."""

    def warm_up(self) -> None:  # noqa: B027
        """Load libraries and compile code, so that the first sentence's time does not include that."""

    def save(self, folder: Path) -> None:
        """Write what `fit` learned into an existing folder."""
        raise CompsuiteError(f"{type(self).__name__} cannot be saved; give it save and load methods")

    def load(self, folder: Path) -> None:
        """Restore what `save` wrote, in place of `fit`."""
        raise CompsuiteError(f"{type(self).__name__} cannot be loaded; give it save and load methods")
