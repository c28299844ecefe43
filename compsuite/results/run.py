"""The results of a run: its manifest and its tables. Everything that a report needs is in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from compsuite.core.compressor import FACTS
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.results.manifest import Manifest, RowRecord
from compsuite.results.summary import KEYS, ROW, slices, summarise

OUTPUT_COLUMNS = [*KEYS, "keep", "text", "status", "relaxed", "objective", "seconds", "error", *FACTS]
SENTENCE_COLUMNS = "corpus id words references length depth reference_texts tags relations".split()
ATTENTION_COLUMNS = [*KEYS, "attention"]
TUNING_COLUMNS = (
    "corpus budget grid system metric mean sd runs sentences failed off_budget chosen delta_c".split()
)
PER_OUTPUT = ("outputs", "scores", "attention")


class RowSeed(NamedTuple):
    """The key of one seed's outputs, of one system on one corpus at one budget."""

    corpus: str
    budget: str
    system: str
    seed: int


@dataclass(eq=False, repr=False)
class Results:
    """A run's manifest and tables. Masks in them are lists of 0 and 1.

    - `sentences`: a row for each scored sentence. `depth`, `tags` and `relations` are missing without a parse.
    - `outputs`: a row for each corpus, budget, system, seed and sentence.
    - `scores`: the same rows, with the flags in `summary.FLAGS` and a column for each metric. A pooled
      metric also has a column `NAME:weight`.
    - `attention`: the matrices that systems gave for the first few sentences.
    - `tuning`: after `tune`, each grid member's figure on dev; otherwise None.
    - `copies`: the files of the folder `repeat`, which are the plug-ins' source and the settings.
    """

    manifest: Manifest
    sentences: pd.DataFrame
    outputs: pd.DataFrame
    scores: pd.DataFrame
    attention: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ATTENTION_COLUMNS))
    folder: Path | None = None
    tuning: pd.DataFrame | None = None
    copies: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The rows of summary.csv."""
        return summarise(self.scores, self.sentences, list(self.manifest.metrics))

    @property
    def failed(self) -> int:
        """How many outputs failed."""
        return int(self.scores["failed"].sum())

    def table(self, metrics: Sequence[str] | str = (), slice: str = "all") -> pd.DataFrame:
        """The means of one slice: a row for each corpus, budget and system, and a column for each metric."""
        known = {"metric": list(self.manifest.metrics), "slice": list(slices(self.sentences))}
        metrics = [metrics] if isinstance(metrics, str) else list(metrics) or known["metric"]
        for kind, name in [("slice", slice), *(("metric", metric) for metric in metrics)]:
            if name not in known[kind]:
                raise unknown(kind, name, known[kind])
        rows = self.summary[self.summary["slice"] == slice]
        if rows.empty:
            raise CompsuiteError(f"no sentence is in the slice {slice}; `deep` needs a run with a parser")
        wide = rows.pivot(index=ROW, columns="metric", values="mean").rename_axis(columns=None)
        return wide.loc[pd.MultiIndex.from_frame(rows[ROW].drop_duplicates()), metrics]

    def changed(self, change: Callable[[pd.DataFrame], pd.DataFrame], **manifest: object) -> Self:
        """The run with each table of outputs changed alike, and with other fields in its manifest."""
        frames = {name: change(getattr(self, name)) for name in PER_OUTPUT}
        return replace(self, manifest=self.manifest.but(**manifest), **frames)

    def relabelled(self, rows: Sequence[RowRecord]) -> Self:
        """The run with these in the place of its rows, one for one."""
        if list(rows) == self.manifest.rows:
            return self
        labels = {old.key: new.system for old, new in zip(self.manifest.rows, rows, strict=True)}
        if all(key[2] == label for key, label in labels.items()):
            return replace(self, manifest=self.manifest.but(rows=rows))
        return self.changed(
            lambda f: f.assign(system=[labels[key] for key in zip(*(f[name] for name in ROW))]), rows=rows
        )

    def only(self, rows: Sequence[RowRecord]) -> Self:
        """The run with these of its rows, in this order."""
        if list(rows) == self.manifest.rows:
            return self
        keys, corpora = [row.key for row in rows], {row.corpus for row in rows}
        kept = self.changed(
            lambda frame: frame[pd.MultiIndex.from_frame(frame[ROW]).isin(keys)],
            rows=rows,
            corpora={name: record for name, record in self.manifest.corpora.items() if name in corpora},
        )
        return replace(kept, sentences=self.sentences[self.sentences["corpus"].isin(corpora)])

    def __repr__(self) -> str:
        where = f"in {self.folder}" if self.folder else "not saved"
        return f"<Run of {len(self.outputs)} outputs, {self.failed} failed, {where}>"
