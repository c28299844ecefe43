"""numba's decorator, with the compiled code kept wherever it can be."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from compsuite.cache import cache_folder
from compsuite.errors import CompsuiteError

F = TypeVar("F", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[F], F]:
    """If neither the install nor the home folder can be written, the code goes to our cache, or else nowhere."""

    def decorate(function: F) -> F:
        with suppress(RuntimeError):
            return cast(F, numba.njit(cache=True, **options)(function))
        with suppress(RuntimeError, CompsuiteError):
            vars(numba.config)["CACHE_DIR"] = str(cache_folder("numba"))
            return cast(F, numba.njit(cache=True, **options)(function))
        return cast(F, numba.njit(**options)(function))

    return decorate
