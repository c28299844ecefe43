"""The settings of `Experiment` as the keywords of a public function."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from compsuite.core.errors import refusing_bad_paths, suggestion
from compsuite.matrix.experiment import settings_of

F = TypeVar("F", bound=Callable[..., Any])


def takes_settings(command: str) -> Callable[[F], F]:
    """Let a function's `**settings` be that command's, and list them in its signature."""

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        kind = inspect.Parameter.KEYWORD_ONLY
        own += [inspect.Parameter(each.name, kind, default=None) for each in settings_of(command)]
        names = [parameter.name for parameter in own]

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for key in (key for key in keywords if key not in names):
                raise TypeError(f"{function.__name__}() has no keyword {key!r}{suggestion(key, names)}")
            with refusing_bad_paths():
                return function(*arguments, **keywords)

        checked.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
        return cast(F, checked)

    return decorate
