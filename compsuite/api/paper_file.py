"""A paper's file: named sections, each with the keys of an experiment, a command or a layout."""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pydantic

from compsuite.api.baselines import baselines
from compsuite.api.score import score
from compsuite.core.errors import CompsuiteError, unknown, within
from compsuite.matrix.experiment_values import runnable
from compsuite.reports.paper.layout import FigureLayout, PaperLayout, checked_layout, read_toml

FORMAT_VERSION = 1
COMMANDS: dict[str, Callable[..., Any]] = {"scores": score, "baselines": baselines}
_KINDS = ("runs", *COMMANDS, "tables", "figures")


class Section(NamedTuple):
    """One `[kind.name]` of the file, with its keys."""

    kind: str
    name: str
    keys: dict[str, Any]

    def __str__(self) -> str:
        return f"[{self.kind}.{self.name}]"


class Paper(NamedTuple):
    """A paper's checked file: the sections that each make a run folder, and the layouts by their names."""

    runs: list[Section]
    tables: dict[str, PaperLayout]
    figures: dict[str, FigureLayout]


def read_paper(path: Path) -> Paper:
    """Read a paper's file, and check all its keys, so that no slip waits for the training to end."""
    paper = Paper([], {}, {})
    for section in _sections(path):
        kind, name, keys = section
        with within(section):
            if kind == "tables":
                paper.tables[name] = checked_layout(PaperLayout, keys)
            elif kind == "figures":
                paper.figures[name] = checked_layout(FigureLayout, keys)
            elif kind == "runs":
                runnable(keys)
                paper.runs.append(section)
            else:
                _check_keywords(COMMANDS[kind], keys)
                paper.runs.append(section)
    if not paper.runs:
        raise CompsuiteError(
            f"{path} has nothing to run; add a [runs.NAME], [scores.NAME] or [baselines.NAME]"
        )
    return paper


def _sections(path: Path) -> Iterator[Section]:
    for kind, named in read_toml(path, FORMAT_VERSION).items():
        if kind not in _KINDS:
            raise unknown(f"section of {path}", kind, _KINDS)
        if not isinstance(named, dict) or not all(isinstance(keys, dict) for keys in named.values()):
            raise CompsuiteError(
                f"{path} has {kind} with no name; begin each with a line such as [{kind}.main]"
            )
        for name, keys in named.items():
            if not re.fullmatch(r"\w[\w-]{0,99}", name) or sum(name.lower() == n.lower() for n in named) > 1:
                raise CompsuiteError(
                    f"{name!r} cannot name its own file; rename it, with letters, digits, - and _"
                )
            yield Section(kind, name, keys)


def _check_keywords(command: Callable[..., Any], keys: dict[str, Any]) -> None:
    """Check keys against a function's signature. Those with no annotation are an experiment's, and checked later."""
    known = {name: each for name, each in inspect.signature(command).parameters.items() if name != "out"}
    for key, value in keys.items():
        if key not in known:
            raise unknown("key", key, known)
        if (kind := known[key].annotation) is not inspect.Parameter.empty:
            try:
                pydantic.TypeAdapter(kind, config={"arbitrary_types_allowed": True}).validate_python(
                    value, strict=True
                )
            except pydantic.ValidationError as error:
                raise CompsuiteError(f"bad {key}: {error.errors()[0]['msg'].lower()}") from None
    for key in ("corpus", "files"):
        if key in known and not keys.get(key):
            raise CompsuiteError(f"the key {key} is missing; add it")
