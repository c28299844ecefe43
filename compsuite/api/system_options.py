"""`compsuite.system_options`: a system's options, with the meanings that its code gives them."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.api.keywords import takes_settings
from compsuite.core.compressor import Compressor
from compsuite.core.spec import OF_BACKEND
from compsuite.systems import catalogue, registry
from compsuite.systems.plugins import load_plugins
from compsuite.systems.specs import parameters


class SystemOption(NamedTuple):
    """One option of a system. `default` is written as on the command line, or is "unset" or "required".

    `decodes` is true if the option plays no part in training, so that all its values share one trained model.
    """

    name: str
    default: str
    meaning: str
    decodes: bool


@takes_settings("list")
def system_options(system: str, **settings: Any) -> list[SystemOption]:
    """List a system's options. Each has a `name`, a `default` and a `meaning`, and `decodes` if it needs no training.

    To give your own option a meaning, annotate it as `Annotated[int, "The meaning."]`, or put a docstring under its
    field in a dataclass.
    """
    load_plugins(settings.get("plugins") or ())
    cls = registry.systems.get(system)
    known, _ = parameters(cls)
    meanings = field_meanings(cls)
    # A built-in system adds decode options as it is constructed. A plug-in's constructor may be costly.
    buildable = system in catalogue.SYSTEMS and all(p.default is not p.empty for p in known.values())
    decoding = (cls() if buildable else cls).decode_options
    options = []
    declared = [name for base in cls.__mro__ for name in inspect.get_annotations(base)]
    for name in sorted(known, key=[*declared, *known].index):  # its own before those it inherits
        parameter = known[name]
        texts = [each for each in getattr(parameter.annotation, "__metadata__", ()) if isinstance(each, str)]
        gathers = name == "backend_options"
        shown, default = (f"{OF_BACKEND}NAME", None) if gathers else (name, parameter.default)
        meaning = " ".join((" ".join(texts) or meanings.get(name, "")).split())
        options.append(SystemOption(shown, _as_typed(default), meaning, name in decoding))
    if cls.load is not Compressor.load and "model" not in known:
        meaning = "A folder that `compsuite train` wrote, to use in place of training."
        if system in catalogue.BUNDLED:
            meaning += " `bundled` is the model in the package."
        options.append(SystemOption("model", _as_typed(None), meaning, False))
    return options


def field_meanings(cls: type) -> dict[str, str]:
    """The docstring of each field of a class, or else that of the field in its nearest base class."""
    return {name: text for base in cls.__mro__[::-1] for name, text in field_docstrings(base).items()}


@cache
def field_docstrings(cls: type) -> dict[str, str]:
    """The docstring under each field that the class itself declares."""
    try:
        [definition] = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    except (OSError, TypeError, SyntaxError):  # as for a class from a notebook, which has no file
        return {}
    found = {}
    for pair in pairwise(getattr(definition, "body", ())):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = text
    return found


def _as_typed(default: object) -> str:
    if default is inspect.Parameter.empty:
        return "required"
    if isinstance(default, bool):
        return str(default).lower()
    return "unset" if default is None else default.name if isinstance(default, Path) else str(default)
