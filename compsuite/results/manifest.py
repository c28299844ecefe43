"""A run's record of what it ran, on which data, and where. It is manifest.json in a run folder."""

from typing import Any, Literal, Self

import pydantic

from compsuite.core.display import DefaultTable, Heading
from compsuite.core.merit import Best

Origin = Literal["run", "scored", "stored", "authors"]
"""Where a row's outputs came from: run here, scored from a user's files, shipped in the package, or downloaded."""


class FrozenModel(pydantic.BaseModel, frozen=True):
    """A part of the manifest. `but` gives a copy with other values."""

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Training(FrozenModel, frozen=True):
    """What a system learned from: a corpus's name or a description, and the training split's hash if it is known."""

    data: str
    hash: str | None = None
    size: int | None = None
    """The number of pairs, if they were a sample."""


UNTRAINED, UNKNOWN = Training(data="none"), Training(data="unknown")
STORED_NOTE = "Stored: outputs that compsuite ships, scored here but not run or timed here."


class RowRecord(FrozenModel, frozen=True):
    """What is known of one row of a table: one system on one corpus at one budget, with all its seeds."""

    corpus: str
    budget: str
    name: str
    """The system as it was typed, or the stem of a scored file."""
    alias: str = ""
    """What it is called instead, if it was given a name with `as`."""
    origin: Origin
    training: Training = UNKNOWN
    fingerprint: str = ""
    """A key for the system. Rows that share it may have their seeds joined."""
    code: dict[str, str] = {}
    """A key for the source of each plug-in that made its outputs."""
    variant: str = ""
    """The training corpus or the sample's size, where that tells it from another training of the system."""
    qualifier: str = ""
    """What tells it from another system of its name, after a merge."""
    honours_budget: bool = True
    oracle: bool = False
    deterministic: bool = False
    """Whether another seed could not change its outputs."""
    tuned_by: str | None = None
    """The metric by which it was chosen from a grid, on dev."""
    options: dict[str, Any] = {}
    device: str | None = None
    threads: str | None = None
    section: str = ""
    note: str = ""
    """For a stored or an author's row: the heading that it stands under, and what the table says of it."""
    provenance: dict[str, Any] = {}
    """For the same rows: how the outputs were made, or the files that hold them."""

    @property
    def called(self) -> str:
        return self.alias or self.name

    @property
    def title(self) -> str:
        """Its name with its variant, as in `hisan@google:beam=4`."""
        name, colon, options = self.called.partition(":")
        return f"{name}@{self.variant}{colon}{options}" if self.variant else self.called

    @property
    def system(self) -> str:
        """Its label in tables, and its `system` in the run's frames."""
        return f"{self.title} ({self.qualifier})" if self.qualifier else self.title

    @property
    def key(self) -> tuple[str, str, str]:
        return self.corpus, self.budget, self.system

    @property
    def shipped(self) -> bool:
        """Whether the user had no part in making the outputs."""
        return self.origin in ("stored", "authors")


class SkippedLine(FrozenModel, frozen=True):
    file: str
    line: int
    id: str | None
    reason: str
    detail: str


class CorpusRecord(FrozenModel, frozen=True):
    """The sentences that were scored. `limited` says that they are only the first of their split."""

    split: str
    limited: bool = False
    sentences: int
    hash: str
    train_corpus: str
    """Where the systems that were run learned, if they did."""
    parser: str | None
    stored_depths: bool = False
    """Whether the trees' depths came with the stored baselines, and were not parsed for this run."""
    rouge_tokens: str
    language: str = "en"
    abstractive: bool = False
    """Whether the references are any text, and so have no masks."""
    lengths: dict[str, str] = {}
    """For each `like=` budget, the sentences' lengths, with spaces between them."""
    best_known: dict[str, tuple[float, float]] = {}
    """For the hard set: each problem's best known objective and bound."""
    skipped: list[SkippedLine] = []
    notes: list[str] = []
    default_table: DefaultTable | None = pydantic.Field(default=None, exclude=True)
    """A built-in corpus's own. It is not stored, but attached for each report."""

    @property
    def extent(self) -> str:
        return f"{self.split}, first {self.sentences}" if self.limited else self.split

    def noting(self, *notes: str) -> Self:
        return self.but(notes=list(dict.fromkeys([*self.notes, *notes])))


class MetricRecord(FrozenModel, frozen=True):
    """A metric that the run computed."""

    kind: Literal["built-in", "plug-in", "model", "solver", "rating"]
    best: Best
    summary: str
    identity: str | None = None
    """A key for a plug-in's code, or the model that the metric runs."""
    parsers: dict[str, str] = {}
    """For a metric that parses, the parser for each language. It then has no `identity`."""
    opt_in: bool = False
    needs_mask: bool = False
    heading: Heading | None = pydantic.Field(default=None, exclude=True)
    digits: int | None = pydantic.Field(default=None, exclude=True)
    """These two are a built-in metric's own. They are not stored, but attached for each report."""


class Manifest(FrozenModel, frozen=True):
    name: str
    version: str
    """The version of compsuite. After a merge it may be several."""
    created: str = ""
    settings: dict[str, Any] = {}
    """The experiment's keys, or the keywords of `score` or `baselines`."""
    columns: list[str] = []
    """The metrics that were named for the tables."""
    timeout: float | None = None
    corpora: dict[str, CorpusRecord]
    rows: list[RowRecord]
    metrics: dict[str, MetricRecord]
    inputs: list[str] = []
    """The user's files that the run read."""
    libraries: dict[str, str]
    hardware: dict[str, Any] | None
    """The machine, or None after a merge of runs from different ones."""
    outputs_from_cache: int = 0
    built_from: str | None = None
    """After `build`, a key for its section of the file, and for the plug-ins and files that the section names."""

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(row.system for row in self.rows))
