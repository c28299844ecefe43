"""A command's settings as the keywords of its public function."""

import inspect
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from typing import Any, TypeVar, cast

from compsuite.api.settings import own_settings
from compsuite.core.errors import refusing_bad_paths, suggestion
from compsuite.matrix.experiment import settings_of

F = TypeVar("F", bound=Callable[..., Any])


def takes_settings(command: str) -> Callable[[F], F]:
    """Show a command's settings in a function's signature, in the place of `*arguments` and `**settings`.

    The function is called with no unknown keyword, and with no setting that is None.
    """
    settings = {}
    for each in own_settings(command):
        kind = Parameter.KEYWORD_ONLY if each.kw_only else Parameter.POSITIONAL_OR_KEYWORD
        settings[each.name] = Parameter(each.name, kind, default=each.default, annotation=each.type)
    for each in settings_of(command):
        settings[each.name] = Parameter(each.name, Parameter.KEYWORD_ONLY, default=None)

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        own = {name: p for name, p in signature.parameters.items() if name not in ("arguments", "settings")}
        known = own | settings

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for key in keywords:
                if key not in known:
                    raise TypeError(f"{function.__name__}() has no keyword {key!r}{suggestion(key, known)}")
            given = {key: value for key, value in keywords.items() if key in own or value is not None}
            with refusing_bad_paths():
                return function(*arguments, **given)

        checked.__signature__ = signature.replace(parameters=list(known.values()))  # type: ignore[attr-defined]
        return cast(F, checked)

    return decorate
