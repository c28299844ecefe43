"""Layouts: what a paper's table or figure shows, and what that is called."""

import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import pydantic

from compsuite.core.errors import CompsuiteError, suggestion, unknown, within
from compsuite.core.text_files import read_text
from compsuite.core.version import check_version

FORMAT_VERSION = 1
BUILT_IN = ("matsumoto", "kamigaito")
MAX_ENTRIES = 200
WIDTHS = {"page": 455, "column": 219}

_NOT_FOR_ERRORS = {"metrics", "title", "digits", "deviations", "cite_built_in"}
_QUOTES = "put LaTeX in single quotes, since a backslash in double quotes is an escape"


def _matching(pattern: str, advice: str) -> pydantic.BeforeValidator:
    def check(value: Any) -> Any:
        if not (isinstance(value, str) and re.fullmatch(pattern, value)):
            raise ValueError(advice)
        return value

    return pydantic.BeforeValidator(check)


def _checked_width(width: Any) -> Any:
    if not re.fullmatch(r"page|column|[2-9]\d\d(\.\d+)?", str(width)):
        raise ValueError('write "page", "column" or a number of points from 200 to 999')
    return width


Digits = Annotated[int, pydantic.Field(ge=0, le=10)] | None
Key = (
    Annotated[str, _matching(r"[\w:./+-]+(, ?[\w:./+-]+)*", "use letters, digits and : . / + - _ alone")]
    | None
)
Markup = Annotated[str, _matching(r"[^\x00-\x09\x0b-\x1f]*", _QUOTES)] | None
Figure = Annotated[
    str, _matching(r"(-?\d+(\.\d+)?)?", 'write a number in quotes, as in "84.10", or "" for none')
]
Width = Annotated[str | float, pydantic.BeforeValidator(_checked_width)]
_some = pydantic.Field(min_length=1, max_length=MAX_ENTRIES)
_named = pydantic.BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)
_listed = pydantic.BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class _Part(pydantic.BaseModel, extra="forbid"):
    latex: Markup = None
    """LaTeX markup for its label, title or caption, in single quotes. All other text is escaped."""


class ColumnEntry(_Part):
    name: str
    """Its name, as the runs have it."""
    label: str | None = None
    """What the table calls it."""


class RowEntry(ColumnEntry):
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
    metrics: Annotated[list[Annotated[ColumnEntry, _named]], _listed, _some] = []
    """The columns, each a metric's name or a table with `name`. Only a table of errors has none."""
    digits: Digits = None
    """The number of decimals for this group."""

    @property
    def key(self) -> tuple[str, str, str | None]:
        """The corpus, budget and training, which decide the comparison that the group shows."""
        return self.corpus, self.budget, self.train

    @property
    def heading(self) -> str:
        slice = "" if self.slice == "all" else f", {self.slice}"
        training = "" if self.train is None else f", trained on {self.train}"
        return f"{self.corpus}, {self.budget}{slice}{training}" if self.title is None else self.title


class RowGroup(_Part):
    title: str = ""
    """The heading over the group."""
    systems: Annotated[list[Annotated[RowEntry, _named]], _listed, _some]
    """The rows, each the name of a system or a published row, or a table with `name`."""


class PaperLayout(_Part):
    caption: str = ""
    """The start of the caption. An explanation of the table's marks follows it."""
    label: Key = None
    """The table's label in LaTeX."""
    width: Width = "page"
    """`page` gives a `table*` for a width of 455 pt, and `column` a `table` for 219 pt. Or give a number of points."""
    baseline: str | None = None
    """The row that the others are tested against. `--baseline` overrides it."""
    cite_built_in: bool = True
    """In LaTeX, built-in rows cite their papers, whose entries `--format bibtex` writes."""
    digits: Digits = None
    """The number of decimals. By default it is the corpus's own, such as 2 for `nw` and 1 for `google`."""
    deviations: bool = True
    """`false` hides the ± figures."""
    errors: Literal["tag", "relation"] | None = None
    """`tag` or `relation` makes it the table of `--errors`. It then has one group of columns, and systems with only
    a name and a label."""
    top: int | None = None
    """The number of rows in a table of errors, which is 12 by default."""
    columns: Annotated[list[ColumnGroup], _some]
    """The groups of columns, each under `[[columns]]`."""
    rows: Annotated[list[RowGroup], _some]
    """The groups of rows, each under `[[rows]]`."""

    @property
    def entries(self) -> list[RowEntry]:
        return [entry for group in self.rows for entry in group.systems]

    @property
    def names(self) -> list[str]:
        """The rows that a run or the built-in published figures must hold."""
        return list(dict.fromkeys(entry.name for entry in self.entries if entry.figures is None))

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.errors:
            given = (self.model_fields_set | self.columns[0].model_fields_set) & _NOT_FOR_ERRORS
            given |= {key for entry in self.entries for key in entry.model_fields_set - {"name", "label"}}
            if given or len(self.columns) > 1:
                key = min(given, default="second [[columns]]")
                raise ValueError(f"a table of errors takes no {key}; leave it out")
        elif self.top is not None or not all(group.metrics for group in self.columns):
            raise ValueError("without errors, give each [[columns]] its metrics, and leave out top")
        count = sum(len(group.metrics) for group in self.columns)
        for entry in self.entries:
            if entry.figures is not None and len(entry.figures) != count:
                raise ValueError(
                    f'{entry.name} needs {count} figures, one for each column; write "" for none'
                )
            if entry.figures is None and entry.trained_on is not None:
                raise ValueError(f"trained_on is for a row with figures; give it to `score` for {entry.name}")
        return self


class Line(pydantic.BaseModel, extra="forbid"):
    name: str
    label: str | None = None


class FigureLayout(pydantic.BaseModel, extra="forbid"):
    kind: Literal[
        "rate",
        "depth",
        "length",
        "time",
        "learning",
        "profile",
        "anytime",
        "size",
        "gap",
        "attention",
        "errors",
    ]
    """One of the plots of `--format plots`: `rate`, `depth`, `length`, `time`, `learning`, `profile`, `anytime`,
    `size`, `gap`, `attention` or `errors`."""
    corpus: str
    """The corpus, as the runs name it."""
    budget: Annotated[list[str], _listed] = []
    """The budget, if the systems have several. For `rate` it may be a list, or a kind such as `mean-rate`."""
    metric: str | None = None
    """The metric, which is by default the corpus's main one. For `errors` it is `wrong_drops` or `wrong_keeps`."""
    errors: Literal["tag", "relation"] | None = None
    """For the kind `errors`, whether words are grouped by `tag`, as by default, or by `relation`."""
    systems: Annotated[list[Annotated[Line, _named]], _listed, _some]
    """The lines, each the name of a system, or a table with `name` and `label`."""
    width: Width = "column"
    """`column` is 219 pt, and `page` 455 pt. It may also be a number of points."""


Layout = TypeVar("Layout", PaperLayout, FigureLayout)


def points(width: str | float) -> float:
    return WIDTHS.get(str(width)) or float(width)


def layout_file(source: str | PathLike[str]) -> Path:
    path = Path(__file__).with_name(f"{source}.toml") if source in BUILT_IN else Path(source).expanduser()
    if not path.is_file():
        raise unknown("layout", str(source), [*BUILT_IN, "or the path of a TOML file"])
    return path


def read_toml(path: Path, newest: int) -> dict[str, Any]:
    """A file's keys, after its `format_version` is checked."""
    try:
        values: dict[str, Any] = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as fault:
        advice = _QUOTES if "escape" in str(fault) else "correct it"
        raise CompsuiteError(f"cannot read {path} as TOML ({fault}); {advice}") from fault
    check_version(values.pop("format_version", newest), newest, path)
    return values


def read_layout(path: Path) -> PaperLayout:
    values = read_toml(path, FORMAT_VERSION)
    with within(path):
        return checked_layout(PaperLayout, values)


def checked_layout(model: type[Layout], values: dict[str, Any]) -> Layout:
    try:
        return model.model_validate(values)
    except pydantic.ValidationError as invalid:
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    where = " ".join(str(step + 1) if isinstance(step, int) else step for step in error["loc"])
    if error["type"] == "extra_forbidden":
        parts = (PaperLayout, ColumnGroup, RowGroup, RowEntry) if model is PaperLayout else (model, Line)
        keys, key = [key for part in parts for key in part.model_fields], str(error["loc"][-1])
        advice = "; move it above the first [[columns]] or [[rows]] if it is for the whole table"
        raise CompsuiteError(f"unknown key at {where}{advice if key in keys else suggestion(key, keys)}")
    reason = error["msg"].removeprefix("Value error, ")
    if where in ("columns", "rows"):
        reason += f"; start each with [[{where}]]"
    raise CompsuiteError(f"bad {where}: {reason[0].lower()}{reason[1:]}" if where else reason)
