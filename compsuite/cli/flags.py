"""The flags that several commands take. A setting's flag is made from its dataclass field."""

import inspect
from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from compsuite.api.settings import own_settings
from compsuite.matrix.experiment import settings_of

RUNS = Path("runs")
Command = Callable[..., None]
Corpus = Annotated[str, Option("--corpus", metavar="C", help="A corpus's name or path.")]


def with_settings(command: str) -> Callable[[Command], Command]:
    """Give a command the flag of each setting that it takes. Its `**settings` gets those that were given."""

    def decorate(function: Command) -> Command:
        settings = {each.name: each for each in (*own_settings(command), *settings_of(command))}
        *own, _ = inspect.signature(function).parameters.values()

        @wraps(function)
        def called(**values: Any) -> None:
            given = {name: value for name in settings if (value := values.pop(name)) not in (None, [])}
            # A switch, such as --no-cache, gives the opposite of the default.
            function(**values, **{k: not settings[k].default if v is True else v for k, v in given.items()})

        parameters = [*own, *map(_parameter, settings.values())]
        called.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        called.__annotations__ = {each.name: each.annotation for each in parameters}
        return called

    return decorate


def _parameter(setting: Field) -> inspect.Parameter:
    """A setting as a parameter for Typer. Unless it is a plain `int`, it stays text, for the function to check."""
    name, metavar, text, _ = setting.metadata["flag"]
    kind: Any = int | None if setting.type in (int, int | None) else str | None
    if not metavar:
        kind = bool | None
    elif isinstance(setting.default, tuple):
        kind, text = list[str] | None, f"{text} Repeatable."
    elif setting.default is not None:
        text += f" The default is {setting.default:{'g' if isinstance(setting.default, float) else ''}}."
    annotation = Annotated[kind, Option(name, metavar=metavar, help=text)]
    return inspect.Parameter(
        setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
