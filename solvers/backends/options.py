"""A back end's options: the keyword arguments that follow its problem and its time limit."""

import difflib
import inspect
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from inspect import Parameter
from types import SimpleNamespace
from typing import Annotated, Any, TypeVar, get_type_hints

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.options import Within
from compsuite.solvers.problem import Solution
from compsuite.systems import registry
from compsuite.systems.specs import convert_option

Backend = Callable[..., Solution]
B = TypeVar("B", bound=Backend)
Gap = Annotated[float, Within(ge=0)]
_MOST_NAMES_IN_A_MESSAGE = 20


def library_options(kinds: Mapping[str, Any]) -> Callable[[B], B]:
    """Declare the names and types that a back end's `**options` may have, so that they are checked like keywords."""

    def declare(backend: B) -> B:
        *own, _ = inspect.signature(backend).parameters.values()
        more = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kinds[name]) for name in kinds
        ]
        vars(backend)["__signature__"] = inspect.Signature([*own, *more])
        return backend

    return declare


def check_options(name: str, options: Mapping[str, Any], *, started: bool) -> None:
    """Check a back end's name and options when a system is built, so that a mistake does not fail every sentence."""
    registry.backends.require(name)
    # A built-in back end needs no option, and is slow to import. A worker may know only a plug-in's name so far.
    if (options or started or name in registry.backends.added) and registry.backends.get(name) is not None:
        keywords_for(name, options, started=started)


def keywords_for(name: str, options: Mapping[str, Any], *, started: bool) -> Mapping[str, Any]:
    """Convert the options to the back end's keywords. `started` says that it will get a `start` too."""
    backend = registry.backends.get(name)
    as_typed = isinstance(backend, Hashable) and all(isinstance(value, str) for value in options.values())
    return (_cached_keywords if as_typed else _keywords)(name, backend, tuple(options.items()), started)


def _keywords(
    name: str, backend: Backend, options: tuple[tuple[str, Any], ...], started: bool
) -> dict[str, Any]:
    parameters = list(inspect.signature(backend).parameters.values())
    open_ended = any(each.kind is each.VAR_KEYWORD for each in parameters)
    known = {
        each.name: each
        for place, each in enumerate(parameters)
        if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and place >= 2)
    }
    if known.pop("start", None) is None and started:
        raise CompsuiteError(
            f"the back end {name} takes no start; leave out the warm start, or use another, such as native"
        )
    keywords = {}
    for key, value in options:
        if key == "start" or not (key in known or open_ended):
            names = list(known)
            if len(names) > _MOST_NAMES_IN_A_MESSAGE:
                names = [*difflib.get_close_matches(key[:200], names, _MOST_NAMES_IN_A_MESSAGE, 0), "…"]
            raise unknown(f"{name} option", key, names)
        keywords[key] = _converted(value, known[key], backend, name) if key in known else value
    for key, parameter in known.items():
        if parameter.default is parameter.empty and key not in keywords:
            raise CompsuiteError(f"the back end {name} needs the option {key!r}; write backend.{key}=VALUE")
    return keywords


_cached_keywords = lru_cache(maxsize=256)(_keywords)


def _converted(value: Any, parameter: Parameter, backend: Backend, name: str) -> Any:
    if parameter.annotation is parameter.empty and not isinstance(value, str):
        return value
    if isinstance(parameter.annotation, str):
        # Only this annotation is read, since the others may name types that are imported for a type checker alone.
        holder = SimpleNamespace(__annotations__={"kind": parameter.annotation})
        scope = getattr(inspect.unwrap(backend), "__globals__", {})
        parameter = parameter.replace(annotation=get_type_hints(holder, scope, include_extras=True)["kind"])
    return convert_option(value, parameter, f"the back end {name}")
