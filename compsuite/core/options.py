"""Limits on systems' options, written into their annotations. pydantic checks them when a system is built.

pydantic is not imported here, so that a network runs with torch and numpy alone.
"""

from collections.abc import Callable
from typing import Annotated, Any


class Within:
    """Bounds by pydantic's names, as in `Annotated[int, Within(ge=1, le=256)]`."""

    def __init__(self, **bounds: float) -> None:
        self._bounds = bounds

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler(source) | self._bounds


class Spelled:
    """A function that gives a value its one spelling, and raises `ValueError` for a bad one."""

    def __init__(self, spell: Callable[[Any], Any]) -> None:
        self._spell = spell

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(self._spell, handler(source))


Count = Annotated[int, Within(ge=1)]
Positive = Annotated[float, Within(gt=0)]
Share = Annotated[float, Within(ge=0, lt=1)]
