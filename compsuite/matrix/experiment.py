"""Every setting, declared once: each field is a key of an experiment file, a keyword in Python and a flag."""

import itertools
from collections.abc import Collection
from dataclasses import Field, dataclass, field, fields, replace
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from compsuite.core.budget import BUDGETS
from compsuite.core.compressor import DEFAULT_TIMEOUT
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.options import Count, Within
from compsuite.core.spec import Spec

Names = tuple[str, ...]
Seconds = Annotated[float, Within(gt=0, le=10**6)]
_READERS = "run score train export-corpus"


class Flag(NamedTuple):
    """A setting on the command line, and the commands that take it. A switch has no `metavar`."""

    name: str
    metavar: str | None
    help: str
    commands: list[str]


def setting(default: Any, usage: str, help: str, commands: str = "run") -> Any:
    """A dataclass field that is also a flag. `commands` are those that take a field of `Experiment`."""
    name, _, metavar = usage.partition(" ")
    return field(default=default, metadata={"flag": Flag(name, metavar or None, help, commands.split())})


def split_alias(system: str) -> tuple[str, str]:
    """A system without its key `as`, and the name that this gives its row."""
    spec = Spec.parse(system)
    alias = spec.options.pop("as", None)
    return (system, "") if alias is None else (str(spec), alias)


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """A matrix to run, with its settings. Each entry of `systems` is one system, or the members of a grid."""

    name: str = ""
    corpora: Names = setting(("demo",), "--corpus C", "A corpus's name or path.")
    systems: tuple[Names, ...] = setting(
        (), "--system S", "A system, as NAME or NAME:key=value,key=value. The key `as` names its row."
    )
    budgets: Names | dict[str, Names] = setting(
        ("gold",), "--budget B", f"A length limit: {', '.join(BUDGETS)}."
    )
    metrics: Names = setting(
        (), "--metric M", "Show this metric, and compute it if it runs a model.", "run score baselines"
    )
    train_corpus: Names | dict[str, str] = setting(
        (), "--train-corpus C", "Train the systems on this corpus instead.", "run export-problems"
    )
    train_size: tuple[Count, ...] = setting(
        (), "--train-size N", "Train the systems on a sample of N training pairs."
    )
    folds: Annotated[int, Within(ge=2, le=100)] | None = setting(
        None, "--folds K", "Train and test on a corpus that is one file, by cross-validation in K folds."
    )
    seeds: Count = setting(1, "--seeds N", "Run each system with the seeds 0 to N - 1.")
    split: Literal["dev", "test"] = setting(
        "test", "--split dev|test", "The sentences to score.", "run score export-problems"
    )
    tune: str | None = setting(
        None,
        "--tune METRIC",
        "Try all settings of a system on dev, and run only the best by this metric on test.",
    )
    limit: Count | None = setting(
        None, "--limit N", "Take only the first N sentences.", "run score export-problems"
    )
    jobs: Annotated[int, Within(ge=1, le=256)] = setting(1, "--jobs N", "The number of worker processes.")
    timeout: Seconds = setting(
        DEFAULT_TIMEOUT, "--timeout SECONDS", "The time limit for each sentence.", "run export-problems"
    )
    fit_timeout: Seconds = setting(
        4 * 3600,
        "--fit-timeout SECONDS",
        "How long loading or training may go without progress.",
        "run train",
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = setting(
        "auto", "--device D", "Where networks run: auto, cpu, cuda or mps.", "run score baselines train"
    )
    repair: bool = setting(
        False,
        "--repair",
        "If an output adds or changes words, score the nearest deletion instead, and let like= take its length.",
        "run score baselines",
    )
    source_column: str | None = setting(
        None, "--source-column NAME", "The corpus's column or key that has the sources.", _READERS
    )
    reference_column: Names = setting(
        (), "--reference-column NAME", "A column or key of the corpus that has references.", _READERS
    )
    fields: Names = setting(
        (),
        "--field NAME",
        "A column or key of the corpus that systems get, as sentence.fields[NAME].",
        "run train export-corpus export-problems",
    )
    skip_bad: bool = setting(
        False, "--skip-bad", "Leave out and count rows with a bad source or reference.", _READERS
    )
    abstractive: bool = setting(
        False, "--abstractive", "The corpus's references are any text, not only deletions.", _READERS
    )
    tokenised: bool | None = setting(
        None,
        "--tokenised/--no-tokenised",
        "Whether the corpus's sources are already tokenised. By default, each file's text decides.",
        f"{_READERS} export-problems",
    )
    language: str | None = setting(
        None,
        "--language CODE",
        "The language of your corpus, such as pt. The default is en.",
        f"{_READERS} export-problems",
    )
    parser: str | None = setting(
        None,
        "--parser NAME|PATH",
        "A spaCy pipeline, or none. The default is the language's: en_core_web_sm for English.",
        f"{_READERS} export-problems",
    )
    plugins: Names = setting(
        (),
        "--plugin FILE",
        "A Python file that registers your own systems, back ends, metrics or corpora.",
        f"{_READERS} baselines export-problems check list",
    )
    cache: bool = setting(
        True, "--no-cache", "Neither use nor store trained models and outputs.", "run train"
    )

    @cached_property
    def entries(self) -> list[tuple[str, Names]]:
        """Each entry of `systems`: the name that `as` gives it or "", and its members without that key."""
        return [(split_alias(group[0])[1], tuple(split_alias(s)[0] for s in group)) for group in self.systems]

    @property
    def members(self) -> list[str]:
        """Every system, those in grids too."""
        return list(dict.fromkeys(system for _, group in self.entries for system in group))

    @property
    def grids(self) -> list[Names]:
        return [group for _, group in self.entries if len(group) > 1]

    def without(self, names: Collection[str]) -> Self:
        """Leave systems out. Each name is a system as written, a row's name, or a bare name for all that have it."""
        specs, gone = {system: Spec.parse(system) for system in itertools.chain(*self.systems)}, set()
        for name in names:
            typed = Spec.parse(name)
            found = {
                s for s, spec in specs.items() if typed == spec or name in (spec.name, spec.options.get("as"))
            }
            if not found:
                raise unknown("system to leave out", name, self.members)
            gone |= found
        groups = tuple(filter(None, (tuple(s for s in group if s not in gone) for group in self.systems)))
        if not groups:
            raise CompsuiteError("no system is left to run; name one with --system, or leave fewer out")
        return replace(self, systems=groups)

    @property
    def variants(self) -> list[Self]:
        """A copy of the experiment for each of its training corpora."""
        several = isinstance(self.train_corpus, tuple) and self.train_corpus
        return [replace(self, train_corpus=(name,)) for name in several] if several else [self]

    def budgets_of(self, corpus: str) -> Names:
        return self.budgets.get(corpus, ()) if isinstance(self.budgets, dict) else self.budgets

    def train_corpus_of(self, corpus: str) -> str | None:
        """The other corpus that systems learn from for this one, if any."""
        if isinstance(self.train_corpus, dict):
            return self.train_corpus.get(corpus)
        return next(iter(self.train_corpus), None)


def settings_of(command: str) -> list[Field]:
    return [
        each for each in fields(Experiment) if each.metadata and command in each.metadata["flag"].commands
    ]
