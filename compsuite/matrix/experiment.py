"""An experiment: the matrix to run and its settings, from a TOML file and from flags."""

from __future__ import annotations

import itertools
import math
import os
import tomllib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from compsuite.core.compressor import DEFAULT_TIMEOUT
from compsuite.core.errors import CompsuiteError, suggestion, unknown
from compsuite.core.version import check_version
from compsuite.corpora.forms.columns import Choices
from compsuite.systems import catalogue
from compsuite.systems.catalogue import DEFAULT_PARSER
from compsuite.systems.specs import SystemSpec

FORMAT_VERSION = 1
MAX_CELLS = 10_000
MAX_FILE_BYTES = 2**20
_BUILT_IN = Path(__file__).with_name("experiments")


def _listed(value: Any) -> Any:
    """One name or path stands for a list of one."""
    values = [value] if isinstance(value, str | os.PathLike | dict) else value
    return [_text(each) for each in values] if isinstance(values, list | tuple) else value


def _text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _expand_grids(value: Any) -> Any:
    if not isinstance(entries := _listed(value), list):
        return value
    groups: list[list[str]] = []
    room = MAX_CELLS
    for entry in entries:
        if not isinstance(entry, str | dict):
            raise ValueError("give each system by name, or as a function, a Compressor class or an instance")
        groups.append(list(dict.fromkeys(_grid(entry, room))) if isinstance(entry, dict) else [entry])
        room -= len(groups[-1])
    return groups


def _grid(table: dict[str, Any], room: int) -> list[str]:
    """`{name = "x", a = [1, 2], b = true}` is the two systems `x:a=1,b=true` and `x:a=2,b=true`."""
    axes = {
        key: value if isinstance(value, list) else [value] for key, value in table.items() if key != "name"
    }
    if not isinstance(name := table.get("name"), str):
        raise ValueError('a table of options needs a system, as in name = "clarke-lapata"')
    for key, values in axes.items():
        if not values or not all(isinstance(value, str | int | float) for value in values):
            raise ValueError(f"the option {key!r} of {name} needs a value or a list of values")
    if (size := math.prod(map(len, axes.values()))) > room:
        raise ValueError(f"the grid for {name} has {size:,} cells, and a run's limit is {MAX_CELLS:,}")
    typed = [
        [f"{key}={str(v).lower() if isinstance(v, bool) else v}" for v in values]
        for key, values in axes.items()
    ]
    mark = ("," if ":" in name else ":") if axes else ""
    return [name + mark + ",".join(options) for options in itertools.product(*typed)]


_unique = pydantic.AfterValidator(lambda values: list(dict.fromkeys(values)))
_some = pydantic.Field(min_length=1)
Names = Annotated[list[str], pydantic.BeforeValidator(_listed), _unique]
Text = Annotated[str, pydantic.BeforeValidator(_text)]
Count = Annotated[int, pydantic.Field(ge=1)]
Seconds = Annotated[float, pydantic.Field(gt=0, le=10**6)]


class Experiment(pydantic.BaseModel, extra="forbid", frozen=True):
    """The keys of an experiment file. `metrics` are the columns of its tables, and opt-in ones to compute."""

    name: str
    corpora: Annotated[Names, _some] = ["demo"]
    groups: Annotated[
        list[list[str]], _some, pydantic.BeforeValidator(_expand_grids), pydantic.Field(alias="systems")
    ]
    """For each entry of `systems`, the one system or the grid's members."""
    budgets: Annotated[Names, _some] = ["gold"]
    seeds: Count = 1
    split: Literal["dev", "test"] = "test"
    tune: str | None = None
    metrics: Names = []
    train_corpus: Text | dict[str, Text] | None = None
    limit: Count | None = None
    timeout: Seconds = DEFAULT_TIMEOUT
    fit_timeout: Seconds = 4 * 3600
    jobs: Annotated[Count, pydantic.Field(le=256)] = 1
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    parser: Text = DEFAULT_PARSER
    plugins: Names = []
    cache: bool = True
    repair: bool = False
    source_column: str | None = None
    reference_column: Names = []
    skip_bad: bool = False

    @property
    def choices(self) -> Choices:
        return Choices(self.source_column, tuple(self.reference_column), self.skip_bad)

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(itertools.chain(*self.groups)))

    @property
    def grids(self) -> list[list[str]]:
        return [group for group in self.groups if len(group) > 1]

    def without(self, names: Collection[str]) -> Experiment:
        """Each name is a system as it is written, or a bare name, which stands for all that have it."""
        specs = {system: SystemSpec.parse(system) for system in self.systems}
        gone = set()
        for name in names:
            if not (
                matched := {
                    s for s, spec in specs.items() if name == spec.name or SystemSpec.parse(name) == spec
                }
            ):
                raise unknown("system to leave out", name, self.systems)
            gone |= matched
        if not (groups := list(filter(None, ([s for s in group if s not in gone] for group in self.groups)))):
            raise CompsuiteError("no system is left to run; leave fewer out")
        return self.model_copy(update={"groups": groups})

    def record(self) -> dict[str, Any]:
        """Its entry in the manifest."""
        return self.model_dump(exclude={"groups"}) | {"systems": self.systems}

    def teacher_of(self, corpus: str) -> str | None:
        """The other corpus that systems learn from for this one, if any."""
        return self.train_corpus.get(corpus) if isinstance(self.train_corpus, dict) else self.train_corpus


def load_experiment(source: str | os.PathLike[str], overrides: dict[str, Any]) -> Experiment:
    """A built-in experiment or a file, with each override that is not None in place of its key."""
    built_in = source in catalogue.EXPERIMENTS
    path = _BUILT_IN / f"{source}.toml" if built_in else Path(source).expanduser()
    if not path.is_file():
        raise unknown("experiment", str(source), [*catalogue.EXPERIMENTS, "or the path of a TOML file"])
    stored = {"name": path.stem} | _read(path)
    given = _without_none(overrides)
    if "plugins" in given and isinstance(listed := _listed(stored.get("plugins", [])), list):
        given["plugins"] = [*listed, *_listed(given["plugins"])]
    return validate(stored | given, lambda key: "" if key in given else f" in {path}")


def _without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def validate(values: dict[str, Any], where: Callable[[str], str] = lambda key: "") -> Experiment:
    try:
        experiment = Experiment(**_without_none(values))
    except pydantic.ValidationError as invalid:
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        key = str(error["loc"][0])
        if error["type"] == "extra_forbidden":
            known = [
                "format_version",
                *(field.alias or name for name, field in Experiment.model_fields.items()),
            ]
            raise CompsuiteError(
                f"unknown key {key!r}{where(key)}; use one of: {', '.join(known)}{suggestion(key, known)}"
            ) from None
        reason = error["msg"].removeprefix("Value error, ")
        raise CompsuiteError(f"bad {key}{where(key)}: {reason[0].lower()}{reason[1:]}") from None
    cells = len(experiment.corpora) * len(experiment.budgets) * len(experiment.systems) * experiment.seeds
    if cells > MAX_CELLS:
        raise CompsuiteError(
            f"corpora × budgets × systems × seeds is {cells:,} cells, and the limit is {MAX_CELLS:,}; split the run"
        )
    return experiment


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise CompsuiteError(
            f"{path} is over 1 MB, the limit for an experiment file; use grids to shorten it"
        )
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CompsuiteError(f"cannot read {path} as TOML in UTF-8 ({error}); correct it") from error
    check_version(values.pop("format_version", FORMAT_VERSION), FORMAT_VERSION, path)

    def beside(value: Any) -> Any:
        """A path in the file is relative to the file."""
        if isinstance(value, list):
            return list(map(beside, value))
        if isinstance(value, dict):
            return {beside(key): beside(each) for key, each in value.items()}
        found = isinstance(value, str) and value not in catalogue.CORPORA and (path.parent / value).exists()
        return str(path.parent / value) if found else value

    for key in values.keys() & {"corpora", "plugins", "train_corpus", "parser"}:
        values[key] = beside(values[key])
    return values
