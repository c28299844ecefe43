"""CSV that a spreadsheet cannot run: text that looks like a formula gets an apostrophe, which reading removes."""

import io
import re
from collections.abc import Callable, Collection
from pathlib import Path

import pandas as pd

# A spreadsheet that parts cells at semicolons starts a new cell there, quoted or not.
_FORMULA = r"""(?=[\s"']*[=+\-@＝＋－＠])"""


def shielded(text: str) -> str:
    return re.sub(f"(^|;){_FORMULA}", r"\1'", text)


def unshielded(text: str) -> str:
    return re.sub(f"(^|;)'{_FORMULA}", r"\1", text)


def write_sheet(path: Path, frame: pd.DataFrame) -> None:
    _with_texts(frame, shielded).to_csv(path, index=False, lineterminator="\n")


def read_sheet(
    path: Path, texts: Collection[str], restore: Callable[[str], str] = unshielded
) -> pd.DataFrame:
    """The columns in `texts` stay as they were typed, even `NA` or `007`. The others are numbers."""
    if not (content := path.read_bytes()).endswith(b"\n"):
        raise ValueError(f"{path.name} is cut short")
    frame = pd.read_csv(
        io.BytesIO(content), dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=""
    )
    frame.drop(columns=list(texts), errors="ignore").astype(float)  # a column that holds text raises
    return _with_texts(frame.fillna(dict.fromkeys(texts, "")), restore)


def _with_texts(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """The frame with each heading and each text changed."""
    changed = frame.copy()
    for name, column in frame.select_dtypes(exclude=["number", "bool"]).items():
        if texts := {t: new for t in column.unique() if isinstance(t, str) and (new := change(t)) != t}:
            changed[name] = column.replace(texts)
    return changed.rename(columns=change)
