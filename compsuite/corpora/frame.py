"""A pandas DataFrame as a test set. Its columns are found as a table's are."""

import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.core.sentence import Example
from compsuite.corpora.files import FileCorpus
from compsuite.corpora.forms.columns import Choices, find_columns, no_columns
from compsuite.corpora.forms.examples import to_examples
from compsuite.corpora.forms.records import named_records

LABEL = "DataFrame"


class FrameCorpus(FileCorpus):
    """Messages number its rows from 1, as lines."""

    def __init__(self, frame: pd.DataFrame, choices: Choices) -> None:
        super().__init__(Path(LABEL), choices)
        self._frame = frame

    def files(self) -> list[Path]:
        return []

    def _read(self, split: str) -> list[Example]:
        if split != "test":
            return []
        frame = (
            self._frame.reset_index() if self._frame.index.name not in (None, *self._frame) else self._frame
        )
        names = list(map(str, frame.columns))
        if not (columns := find_columns(names, LABEL, self._choices)):
            raise no_columns(LABEL, names, self._choices)
        rows = (
            (n, columns, list(map(as_plain, row))) for n, row in enumerate(frame.itertuples(index=False), 1)
        )
        self.readings[split] = (
            self._path,
            to_examples(list(named_records(rows, LABEL)), self._path, self._choices),
        )
        return self.readings[split][1].examples


def as_plain(value: Any) -> Any:
    """A value as JSON would have it: arrays and tensors are lists, text is composed, and a missing value is None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return None if pd.isna(value) else value
