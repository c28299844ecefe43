"""From an experiment file, keywords and flags to a checked `Experiment`."""

import itertools
import math
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pydantic

from compsuite.core.budget import like_file
from compsuite.core.errors import CompsuiteError, suggestion, unknown
from compsuite.core.spec import OF_BACKEND, Spec
from compsuite.core.version import check_version
from compsuite.matrix.experiment import Experiment, Names, split_alias
from compsuite.systems import catalogue

FORMAT_VERSION = 1
_ONE_KEY = 'give each key once, and beside backend.OPTION keys write name = "METHOD:backend=NAME"'
MAX_CELLS = 10_000
MAX_FILE_BYTES = 2**20
_BUILT_IN = Path(__file__).with_name("experiments")
_KINDS: dict[str, Any] = {each.name: each.type for each in fields(Experiment)}


def load_experiment(
    source: str | os.PathLike[str], overrides: Mapping[str, Any], part: str | None = None
) -> Experiment:
    """Load a built-in experiment or a file. The part's keys replace its own, and so does any override but None."""
    path = _BUILT_IN / f"{source}.toml" if source in catalogue.EXPERIMENTS else Path(source).expanduser()
    if not path.is_file():
        raise unknown("experiment", str(source), [*catalogue.EXPERIMENTS, "or the path of a TOML file"])
    stored = {"name": path.stem} | _read(path, part)
    given = {key: value for key, value in overrides.items() if value is not None}
    if "plugins" in given:
        given["plugins"] = [*_listed(stored.get("plugins", [])), *_listed(given["plugins"])]
    return runnable(stored | given, lambda key: "" if key in given else f" in {path}")


def runnable(values: Mapping[str, Any], where: Callable[[str], str] = lambda key: "") -> Experiment:
    """Check the settings of `run`. `where` gives the words that say which file a key came from."""
    experiment = _experiment(values, where)
    for key in ("systems", "corpora", "budgets"):
        if not getattr(experiment, key):
            raise CompsuiteError(f"bad {key}{where(key)}: give at least one")
    if missing := [corpus for corpus in experiment.corpora if not experiment.budgets_of(corpus)]:
        raise CompsuiteError(f"the table of budgets has none for {missing[0]}; add them, or give --budget")
    taken = {system for alias, group in experiment.entries if not alias for system in group}
    for (alias, members), group in zip(experiment.entries, experiment.systems):
        if members == group:
            continue
        if not re.fullmatch(r"[^:@]+", alias) or alias in taken or len(set(members)) < len(members):
            raise CompsuiteError(
                f"bad as for {members[0]}: give one name with no : or @, which no other row has"
            )
        if len(members) > 1 and not experiment.tune:
            raise CompsuiteError(f"{alias} names one row, and is a grid; give --tune, or leave out as")
        taken.add(alias)
    if experiment.folds and (experiment.tune or experiment.train_corpus or experiment.split == "dev"):
        raise CompsuiteError(
            "--folds trains and tests on one file; leave out --tune, --train-corpus and --split dev"
        )
    return experiment


def validate(values: Mapping[str, Any]) -> Experiment:
    """Check the settings of a command other than `run`."""
    experiment = _experiment(values, lambda key: "")
    if tuple(group for _, group in experiment.entries) != experiment.systems:
        raise CompsuiteError("only `run` names rows; leave out the key as")
    return experiment


def _experiment(values: Mapping[str, Any], where: Callable[[str], str]) -> Experiment:
    """Check each value and the size of the matrix. A value of None leaves its key at the default."""
    checked, known = {}, ["format_version", *_KINDS]
    for key, value in values.items():
        if key not in _KINDS:
            raise CompsuiteError(
                f"unknown key {key!r}{where(key)}; use one of: {', '.join(known)}{suggestion(key, known)}"
            )
        if value is None:
            continue
        try:
            checked[key] = _checked(key, value)
        except ValueError as error:
            reason = error.errors()[0]["msg"] if isinstance(error, pydantic.ValidationError) else str(error)
            raise CompsuiteError(f"bad {key}{where(key)}: {reason[0].lower()}{reason[1:]}") from None
    experiment = Experiment(**checked)
    experiment = replace(experiment, systems=_as_grids(experiment.systems)) if experiment.tune else experiment
    cells = sum(len(experiment.budgets_of(corpus)) for corpus in experiment.corpora)
    cells *= len(experiment.members) * experiment.seeds
    cells *= len(experiment.variants) * max(1, len(experiment.train_size)) * (experiment.folds or 1)
    if cells > MAX_CELLS:
        raise CompsuiteError(
            f"corpora × budgets × systems × seeds is {cells:,} cells, and the limit is {MAX_CELLS:,}; split the run"
        )
    return experiment


def _as_grids(groups: tuple[Names, ...]) -> tuple[Names, ...]:
    """Join the single systems that have one name and one `as` into a grid, for tuning."""
    joined: dict[Names, Names] = {}
    for group in groups:
        key = (Spec.parse(group[0]).name, split_alias(group[0])[1]) if len(group) == 1 else group
        joined[key] = joined.get(key, ()) + group
    return tuple(joined.values())


def _checked(key: str, value: Any) -> Any:
    check = pydantic.TypeAdapter(_KINDS[key]).validate_python
    if key == "budgets" and isinstance(value, dict):
        return check({_text(corpus): _checked(key, _listed(own)) for corpus, own in value.items()})
    if not isinstance(getattr(Experiment, key), tuple) or (key == "train_corpus" and isinstance(value, dict)):
        return check(_text(value))
    values = {"systems": _groups, "budgets": _budgets}.get(key, _listed)(value)
    return tuple(dict.fromkeys(check(list(values))))


def _budgets(value: Any) -> Iterator[Any]:
    """Yield the budgets, with each range written out: `exact=1..3` is `exact=1`, `exact=2` and `exact=3`."""
    for budget in _listed(value):
        if match := re.fullmatch(r"(.+=)(\d{1,4})\.\.(\d{1,4})", str(budget)):
            yield from (f"{match[1]}{amount}" for amount in range(int(match[2]), int(match[3]) + 1))
        else:
            yield budget


def _listed(value: Any) -> list[Any]:
    """The value as a list, with paths as text. One name or path stands for a list of one."""
    return list(map(_text, value if isinstance(value, list | tuple | set | range) else [value]))


def _text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _groups(systems: Any) -> Iterator[list[str]]:
    room = MAX_CELLS
    for entry in _listed(systems):
        if not (entry and isinstance(entry, str | dict | list)):
            raise ValueError("give each system by name, or as a function, a Compressor class or an instance")
        group = list(dict.fromkeys(_grid(entry, room))) if isinstance(entry, dict) else _listed(entry)
        room -= len(group)
        yield group


def _grid(table: dict[str, Any], room: int) -> list[str]:
    """The members of a grid. `{name = "x", a = [1, 2], b = true}` gives `x:a=1,b=true` and `x:a=2,b=true`."""
    if isinstance(inner := table.get("backend"), dict):  # as TOML reads `backend.steps = [1, 2]`
        table = {key: value for key, value in table.items() if key != "backend"}
        table |= {OF_BACKEND + key: value for key, value in inner.items()}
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


def _of_part(values: dict[str, Any], part: str | None, path: Path) -> dict[str, Any]:
    parts = values.pop("parts", {})
    if not isinstance(parts, dict) or not all(isinstance(each, dict) for each in parts.values()):
        raise CompsuiteError(f"bad parts in {path}: begin each with a line such as [parts.first]")
    if part is None and parts:
        raise CompsuiteError(f"{path.name} is run a part at a time; give --part one of: {', '.join(parts)}")
    if part is not None and not parts:
        raise CompsuiteError(f"{path.name} has no parts; leave out --part")
    if part is not None and part not in parts:
        raise unknown("part", part, parts)
    return values | parts.get(part, {})


def _read(path: Path, part: str | None) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise CompsuiteError(
            f"{path} is over 1 MB, the limit for an experiment file; use grids to shorten it"
        )
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        advice = _ONE_KEY if "overwrite a value" in str(error) else "correct it"
        raise CompsuiteError(f"cannot read {path} as TOML in UTF-8 ({error}); {advice}") from error
    check_version(values.pop("format_version", FORMAT_VERSION), FORMAT_VERSION, path)
    values = _of_part(values, part, path)

    def beside(value: Any) -> Any:
        """The value with each path that exists beside the file in the place of its text."""
        if isinstance(value, list):
            return list(map(beside, value))
        if isinstance(value, dict):
            return {beside(key): beside(each) for key, each in value.items()}
        found = isinstance(value, str) and value not in catalogue.CORPORA and (path.parent / value).exists()
        return str(path.parent / value) if found else value

    for key in values.keys() & {"corpora", "plugins", "train_corpus", "parser"}:
        values[key] = beside(values[key])

    def like_beside(budgets: Any) -> list[Any]:
        return [f"like={beside(file)}" if (file := like_file(str(own))) else own for own in _listed(budgets)]

    if isinstance(budgets := values.get("budgets"), dict):
        values["budgets"] = {beside(corpus): like_beside(own) for corpus, own in budgets.items()}
    elif budgets:
        values["budgets"] = like_beside(budgets)
    return values
