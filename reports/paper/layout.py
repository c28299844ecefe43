"""A layout file: which columns and rows a paper's table has, and what they are called."""

import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from compsuite.core.errors import CompsuiteError, suggestion, unknown
from compsuite.core.text_files import read_text
from compsuite.core.version import check_version

FORMAT_VERSION = 1
BUILT_IN = ("matsumoto", "kamigaito")
MAX_ENTRIES = 200

_QUOTES = "put LaTeX in single quotes, since a backslash in double quotes is an escape"


def _like(pattern: str, advice: str) -> pydantic.BeforeValidator:
    def check(value: Any) -> str:
        if not (isinstance(value, str) and re.fullmatch(pattern, value)):
            raise ValueError(advice)
        return value

    return pydantic.BeforeValidator(check)


Digits = Annotated[int, pydantic.Field(ge=0, le=10)] | None
Key = Annotated[str, _like(r"[\w:./+-]+(, ?[\w:./+-]+)*", "use letters, digits and : . / + - _ alone")] | None
Markup = Annotated[str, _like(r"[^\x00-\x09\x0b-\x1f]*", _QUOTES)] | None
Figure = Annotated[str, _like(r"(-?\d+(\.\d+)?)?", 'write a number in quotes, as in "84.10", or "" for none')]
_some = pydantic.Field(min_length=1, max_length=MAX_ENTRIES)
_named = pydantic.BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)
_listed = pydantic.BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class _Part(pydantic.BaseModel, extra="forbid"):
    latex: Markup = None
    """LaTeX markup for its label, title or caption, in single quotes. All other text is escaped."""


class Metric(_Part):
    name: str
    """Its name, as the runs have it."""
    label: str | None = None
    """What the table calls it."""


class Entry(Metric):
    """A system or a published row by its name, or with `figures`, a published row of the user's own."""

    cite: Key = None
    """A key of your own to cite in LaTeX. Other formats show it in brackets."""
    figures: list[Figure] | None = None
    """Makes a published row of your own, with a text for each column and `""` for none: `["84.10", ""]`."""
    trained_on: str | None = None
    """The training data behind those figures."""


class ColumnGroup(_Part):
    title: str | None = None
    """The heading over the group. By default it names the corpus, the budget and the slice."""
    corpus: str
    """The corpus, as the runs name it."""
    budget: str
    """The budget, as the runs name it."""
    train: Annotated[str, pydantic.BeforeValidator(str)] | None = None
    """The training corpus or size to show, if the runs trained each system on several."""
    slice: Literal["all", "deep", "long"] = "all"
    """The sentences: `all`, `deep` or `long`."""
    metrics: Annotated[list[Annotated[Metric, _named]], _listed, _some]
    """The columns, each a metric's name or a table with `name`."""
    digits: Digits = None
    """The number of decimals for this group."""

    @property
    def table(self) -> tuple[str, str, str | None]:
        """What the groups that show one comparison have in common."""
        return self.corpus, self.budget, self.train

    @property
    def heading(self) -> str:
        described = f"{self.corpus}, {self.budget}" + f", {self.slice}" * (self.slice != "all")
        described += f", trained on {self.train}" * (self.train is not None)
        return described if self.title is None else self.title


class RowGroup(_Part):
    title: str = ""
    """The heading over the group."""
    systems: Annotated[list[Annotated[Entry, _named]], _listed, _some]
    """The rows, each the name of a system or a published row, or a table with `name`."""


class PaperLayout(_Part):
    caption: str = ""
    """The start of the caption. An explanation of the table's marks follows it."""
    label: Key = None
    """The table's label in LaTeX."""
    width: Literal["page", "column"] = "page"
    """`page` gives a `table*` for a width of 455 pt, and `column` a `table` for 219 pt."""
    baseline: str | None = None
    """The row that the others are tested against. `--baseline` overrides it."""
    cite_built_in: bool = True
    """In LaTeX, built-in rows cite their papers, whose entries `--format bibtex` writes."""
    digits: Digits = None
    """The number of decimals. By default it is 2 for `nw`, `broadcast` and `bnc`, and otherwise 1."""
    columns: Annotated[list[ColumnGroup], _some]
    """The groups of columns, each under `[[columns]]`."""
    rows: Annotated[list[RowGroup], _some]
    """The groups of rows, each under `[[rows]]`."""

    @property
    def names(self) -> list[str]:
        """The rows that a run or the built-in published figures must hold."""
        return list(dict.fromkeys(e.name for group in self.rows for e in group.systems if e.figures is None))


def layout_file(source: str | PathLike[str]) -> Path:
    path = Path(__file__).with_name(f"{source}.toml") if source in BUILT_IN else Path(source).expanduser()
    if not path.is_file():
        raise unknown("layout", str(source), [*BUILT_IN, "or the path of a TOML file"])
    return path


def read_layout(path: Path) -> PaperLayout:
    try:
        values: dict[str, Any] = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as fault:
        advice = _QUOTES if "escape" in str(fault) else "correct it"
        raise CompsuiteError(f"cannot read {path} as TOML ({fault}); {advice}") from fault
    check_version(values.pop("format_version", FORMAT_VERSION), FORMAT_VERSION, path)
    try:
        layout = PaperLayout.model_validate(values)
    except pydantic.ValidationError as invalid:
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        where = " ".join(str(step + 1) if isinstance(step, int) else step for step in error["loc"])
        if error["type"] == "extra_forbidden":
            keys = [key for part in (PaperLayout, ColumnGroup, RowGroup, Entry) for key in part.model_fields]
            key = str(error["loc"][-1])
            advice = "; move it above the first [[columns]] or [[rows]] if it is for the whole table"
            raise CompsuiteError(
                f"{path}: unknown key at {where}{advice if key in keys else suggestion(key, keys)}"
            ) from None
        reason = error["msg"].removeprefix("Value error, ")
        reason += f"; start each with [[{where}]]" * (where in ("columns", "rows"))
        raise CompsuiteError(f"{path}: bad {where}: {reason[0].lower()}{reason[1:]}") from None
    count = sum(len(group.metrics) for group in layout.columns)
    for entry in (entry for group in layout.rows for entry in group.systems):
        if entry.figures is not None and len(entry.figures) != count:
            raise CompsuiteError(
                f'{path}: {entry.name} needs {count} figures, one for each column; write "" for none'
            )
        if entry.figures is None and entry.trained_on is not None:
            raise CompsuiteError(
                f"{path}: trained_on is for a row with figures; give it to `score` for {entry.name}"
            )
    return layout
