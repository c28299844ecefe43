"""Write the pages of docs/reference from the code and the templates: `python -m docs.tools.reference`."""

import dataclasses
import inspect
import json
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import jinja2
import typer

import compsuite
from compsuite import solvers
from compsuite.api.system_options import SystemOption, field_docstrings, field_meanings
from compsuite.cli.app import app
from compsuite.matrix.experiment_values import load_experiment
from compsuite.systems import catalogue

TEMPLATES = Path(__file__).with_name("templates")
PAGES = Path(__file__).parents[1] / "reference"
_DOCUMENTED = (FunctionType, classmethod, staticmethod, property, cached_property)
_INTERNAL = {"Results.changed", "Results.relabelled", "Results.only", "Parts.vector"}
_INTERNAL |= {"RateMatching.bias", "RateMatching.decoder", "Problem.unscored", "LearnedILP.find_violation"}
_WORTH_SHARING = 10
_MOST_BACKEND_OPTIONS = 20


class Command(NamedTuple):
    """`rows` has the spelling and the meaning of each argument and flag."""

    name: str
    usage: str
    help: str
    rows: list[tuple[str, str]]


class PublicName(NamedTuple):
    """A function has a `call`, and a class has `fields` and `members`."""

    name: str
    doc: str
    call: str = ""
    fields: Sequence[str] = ()
    members: Sequence[tuple[str, str]] = ()


def commands(group: Any, prefix: str = "compsuite") -> Iterator[Command]:
    for word, command in group.commands.items():
        name = f"{prefix} {word}"
        if hasattr(command, "commands"):
            yield from commands(command, name)
            continue
        usage, rows = [name], []
        for each in command.params:
            metavar = each.metavar or each.name.upper()
            if each.param_type_name == "argument":
                spelling = metavar.strip("[]")
                usage.append(spelling if each.required else f"[{spelling}]")
            else:
                spelling = (
                    "`, `".join(each.opts + each.secondary_opts)
                    if each.is_flag
                    else f"{each.opts[0]} {metavar}"
                )
                usage += [spelling] * each.required
            has_default = not (each.required or each.default is None or each.default is False)
            rows.append(
                (spelling, f"{each.help} The default is {each.default}." if has_default else each.help)
            )
        yield Command(name, " ".join([*usage, "[FLAGS]"]), inspect.cleandoc(command.help), rows)


def system_tables() -> Iterator[tuple[str, str | None, list[SystemOption]]]:
    """Each system, an earlier one with much the same options if there is one, and the options that differ."""
    earlier: dict[str, list[SystemOption]] = {}
    for name in catalogue.SYSTEMS:
        options = compsuite.system_options(name)
        shared = {
            other: len({*theirs} & {*options})
            for other, theirs in earlier.items()
            if {each.name for each in theirs} <= {each.name for each in options}
        }
        like = (
            max(shared, key=shared.__getitem__) if max(shared.values(), default=0) >= _WORTH_SHARING else None
        )
        yield name, like, [each for each in options if like is None or each not in earlier[like]]
        earlier[name] = options


def backend_options(function: Any) -> list[str]:
    """None are listed for a solver that has hundreds."""
    _, _, *options = inspect.signature(function).parameters.values()
    names = [
        f"`{each.name}`" + ("" if each.default is None else f" ({each.default} by default)")
        for each in options
        if each.name != "start"
    ]
    return names if len(names) <= _MOST_BACKEND_OPTIONS else []


def signature(function: Any) -> str:
    """With no annotations, whose printed form depends on the version of Python."""
    full = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for name, each in full.parameters.items() if name != "self"]
    return str(inspect.Signature(bare))


def members(cls: type) -> Iterator[tuple[str, str]]:
    """The attributes and methods that have a docstring, with those of internal base classes."""
    for base in cls.__mro__:
        is_internal = base.__module__.startswith("compsuite.") and base.__name__ not in compsuite.__all__
        if base is cls or is_internal:
            yield from field_docstrings(base).items()
            for name, member in vars(base).items():
                is_public = name[0] != "_" and f"{base.__name__}.{name}" not in _INTERNAL
                if is_public and isinstance(member, _DOCUMENTED) and member.__doc__:
                    found = getattr(cls, name)
                    yield name + (signature(found) if callable(found) else ""), member.__doc__


def public_names() -> Iterator[PublicName]:
    for module in (compsuite, solvers):
        for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
            target = getattr(module, name)
            entry = PublicName(f"{module.__name__}.{name}", inspect.getdoc(target) or "")
            if not isinstance(target, type):
                yield entry._replace(call=name + signature(target))
                continue
            is_value = issubclass(target, tuple) or dataclasses.is_dataclass(target)
            fields = (
                [each for each in inspect.signature(target).parameters if each[0] != "_"] if is_value else []
            )
            yield entry._replace(fields=fields, members=list(members(target)))


def pages() -> dict[Path, str]:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "cell": lambda text: " ".join(text.split()).replace("|", r"\|"),
        "codes": lambda names: ", ".join(f"`{name}`" for name in names),
        "number": "{:,}".format,
        "toml": json.dumps,
        "doc": inspect.getdoc,
        "parameters": lambda function: inspect.signature(function).parameters,
    }
    values = {
        "code": pkgutil.resolve_name,
        "catalogue": catalogue,
        "commands": commands(typer.main.get_command(app)),
        "systems": system_tables(),
        "public_names": public_names(),
        "experiments": {name: load_experiment(name, {}) for name in catalogue.EXPERIMENTS},
        "stored": compsuite.baselines(),
        "backend_options": backend_options,
        "field_meanings": field_meanings,
    }
    notice = (
        "<!-- Written by `python -m docs.tools.reference`. Edit the code, or docs/tools/templates. -->\n\n"
    )
    return {
        PAGES / file.stem: notice + templates.get_template(file.name).render(values).rstrip() + "\n"
        for file in sorted(TEMPLATES.glob("*.md.jinja"))
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
