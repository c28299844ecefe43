"""Reading ratings: filled sheets with their key, or any table that has an id, a system and scales."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.core.errors import CompsuiteError
from compsuite.core.files import is_litter
from compsuite.core.text_files import form_of, read_text, unpacked
from compsuite.corpora.forms.columns import ID_NAMES, SOURCE_NAMES, each_of, listed, plain
from compsuite.corpora.forms.table import SUFFIXES, find_sheet, first_names
from compsuite.reports.ratings.rated import GIVEN_COLUMNS, letters
from compsuite.results.sheets import unshielded
from compsuite.results.summary import KEYS

KEY, KEY_COLUMNS = "key.csv", ["item", *KEYS, "output"]
SCALES, LOWEST, HIGHEST = ("grammar", "meaning"), 1, 5
"""The scales of the exported sheets, and their range."""
MAX_ROWS, MAX_SCALES = 500_000, 20
_ROLES = {
    "id": ID_NAMES,
    "system": ("system", "systemname", "sysname"),
    "rater": ("rater", "raterid", "annotator", "annotatorid", "judge", "judgeid", "worker", "workerid"),
    **{role: (role,) for role in ("item", "corpus", "budget", "seed", "output")},
}
_NEVER_SCALES = (*SOURCE_NAMES, "comment", "comments", "note", "notes", "instructions")
_UNRATED = ("", "na", "nan", "null", "none")
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"


def read_ratings(path: Path) -> pd.DataFrame:
    """Each rating in a file, or in the files of a folder and its subfolders, with `GIVEN_COLUMNS`."""
    folder = path if path.is_dir() else path.parent
    files = {file: unpacked(file.relative_to(folder)).with_suffix("") for file in _files(path)}
    readable = [file for file in files if file == path or form_of(file) in (*SUFFIXES, ".txt")]
    tables = {file: _cells(file, files[file].as_posix()) for file in readable}
    filled = {files[file] for file, cells in tables.items() if len(cells)}
    if unread := [file for file in files if file not in tables and files[file] not in filled]:
        raise CompsuiteError(
            f"{unread[0]} cannot be read; save it as CSV in UTF-8, under the same name, "
            "or move it away if it holds no ratings"
        )
    if not filled or (ratings := _numbers(pd.concat(tables.values(), ignore_index=True))).empty:
        raise CompsuiteError(f"{path} holds no ratings; fill in numbers, and save each sheet there as CSV")
    if (count := ratings["scale"].nunique()) > MAX_SCALES:
        raise CompsuiteError(f"{path} has {count} scales, and the limit is {MAX_SCALES}; remove some columns")
    blind = ratings["item"] != ""
    if blind.any():
        ratings = pd.concat([_unblinded(ratings[blind], folder / KEY), ratings[~blind]], ignore_index=True)
    return ratings[GIVEN_COLUMNS]


def _files(path: Path) -> list[Path]:
    """The file itself, or all that a folder holds but keys and hidden files."""
    if not path.is_dir():
        return [path]
    names = [
        file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file() and file.name != KEY
    ]
    shown = [name for name in names if not any(part.startswith((".", "~$")) for part in name.parts)]
    return [path / name for name in shown if not is_litter(name)]


def _columns(names: list[str], where: str) -> dict[str, int] | None:
    """The place of each role among a header's names, and of each other column as `:NAME`."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        bare = re.sub(r"\s*[(\[].*[)\]]$", "", name)  # as in "grammar (1-5)"
        role = next((role for role, known in _ROLES.items() if plain(bare) in known), None)
        scale = re.sub(r"\W+", "_", bare.casefold().removeprefix("rating:")).strip("_")
        if role or (scale and plain(scale) not in _NEVER_SCALES and not scale.startswith("unnamed_")):
            places.setdefault(role or f":{scale}", []).append(place)
    if not ({"id", "system"} <= places.keys() or ("item" in places and len(places) > 1)):
        return None
    for role, own in places.items():
        if len(own) > 1:
            rivals = each_of(names[place] for place in own)
            raise CompsuiteError(f"{where}: {rivals} could be the {role.lstrip(':')}; rename all but one")
    return {role: own[0] for role, own in places.items()}


def _table(path: Path) -> pd.DataFrame:
    """Read a file's columns as text, with the file and line of each row in `where`."""
    if not (found := find_sheet(text := read_text(path), path, _columns)):
        raise CompsuiteError(
            f"{path}: no column item, and no id and system, among {listed(first_names(text, path))}; "
            "name the columns so, or move the file away if it holds no ratings"
        )
    places, sheet = found
    if len(sheet.rows) > MAX_ROWS:
        raise CompsuiteError(f"{path} has {len(sheet.rows):,} rows, and the limit is {MAX_ROWS:,}")
    rows = [
        [f"{path}, line {line}", *(unshielded(cells[place]) for place in places.values())]
        for line, cells in sheet.rows
        if any(cells)
    ]
    return pd.DataFrame(rows, columns=["where", *places], dtype=object)


def _cells(path: Path, rater: str) -> pd.DataFrame:
    """A row for each filled `cell` that may be a rating. A file that names no raters is one rater's."""
    table = _table(path)
    unknown = ["item"] if {"id", "system"} <= set(table) else KEYS
    given = [role for role in _ROLES if role in table and role not in unknown]
    cells = table.melt(["where", *given], [name for name in table if name[0] == ":"], "scale", "cell")
    cells = cells[~cells["cell"].map(plain).isin(_UNRATED)]
    absent = {role: rater if role == "rater" else "" for role in _ROLES if role not in given}
    return cells.assign(**absent, is_blind="item" in given, scale=[name[1:] for name in cells["scale"]])


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells of the scales, each with its `value`. A column that is mostly words is not a scale."""
    texts = cells["cell"].str.replace(",", ".").str.replace("−", "-")
    of_sheet = cells["is_blind"] & cells["scale"].isin(SCALES)
    is_scale = of_sheet | (texts.str.match(_NUMBER).groupby(cells["scale"]).transform("mean") >= 0.5)
    values = texts.where(texts.str.fullmatch(_NUMBER)).astype(float)
    cells = cells.assign(value=values, rater=cells["rater"].str.casefold(), item=cells["item"].str.casefold())
    for faulty, fault in _faults(cells, of_sheet):
        if cell := _first(cells[faulty & is_scale]):
            raise CompsuiteError(f"{cell.where}: the {cell.scale} rating {cell.cell[:50]!r} {fault}")
    return cells[is_scale]


def _first(rows: pd.DataFrame) -> Any:
    return next(rows.itertuples(), None)


def _faults(cells: pd.DataFrame, of_sheet: pd.Series) -> Iterator[tuple[pd.Series, str]]:
    yield cells["value"].isna(), "is not a number; write one number, or leave the cell empty"
    yield (
        of_sheet & ~cells["value"].between(LOWEST, HIGHEST),
        f"is not from {LOWEST} to {HIGHEST}; correct it",
    )
    needs = {"item": cells["is_blind"], "id": ~cells["is_blind"], "system": ~cells["is_blind"], "rater": True}
    for role, needed in needs.items():
        yield (cells[role] == "") & needed, f"has no {role}; fill that in, or remove the row"


def _unblinded(ratings: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Each rating once for each system that has its item."""
    if not path.is_file():
        raise CompsuiteError(
            f"{path} is missing, and only it says whose outputs the sheets hold; put it back"
        )
    if missing := set(KEY_COLUMNS) - set(key := _table(path)):
        raise CompsuiteError(
            f"{path} has no column {min(missing)}; put back the key that came with the sheets"
        )
    expected = ratings["item"].map(dict(zip(key["item"], key["output"].map(letters))))
    if cell := _first(ratings[expected.isna()]):
        raise CompsuiteError(
            f"{cell.where}: the item {cell.item[:50]!r} is not in {path}; use the key that came with this sheet"
        )
    changed = (ratings["output"] != "") & (ratings["output"].map(letters) != expected)
    if cell := _first(ratings[changed]):
        raise CompsuiteError(
            f"{cell.where}: the output is not that of the item {cell.item}; undo the change, and sort only whole rows"
        )
    return ratings.drop(columns=KEYS).assign(output="").merge(key[["item", *KEYS]], on="item")
