"""A pandas DataFrame as a test set. Its columns are found as a table's are."""

import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.corpora.files import FileCorpus
from compsuite.corpora.forms.columns import Choices, require_columns
from compsuite.corpora.forms.records import RawExample, named_records

LABEL = "DataFrame"


class FrameCorpus(FileCorpus):
    """A test set in a DataFrame. Messages number its rows from 1, as lines."""

    def __init__(self, frame: pd.DataFrame, choices: Choices) -> None:
        super().__init__(Path(LABEL), choices)
        self._frame = frame

    def files(self) -> list[Path]:
        return []

    def _file(self, split: str) -> Path | None:
        return self._path if split == "test" else None

    def _raw_examples(self, path: Path) -> list[RawExample]:
        has_named_index = self._frame.index.name not in (None, *self._frame)
        frame = self._frame.reset_index() if has_named_index else self._frame
        columns = require_columns(list(map(str, frame.columns)), LABEL, self._choices)
        rows = ((n, columns, as_plain(row)) for n, row in enumerate(frame.itertuples(index=False), 1))
        return list(named_records(rows, LABEL))


def as_plain(value: Any) -> Any:
    """A value as JSON would have it: arrays and tensors are lists, text is composed, and a missing value is None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return list(map(as_plain, value))
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value)
    return None if pd.isna(value) else value
