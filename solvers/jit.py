"""numba's decorators, set up to cache the compiled code and to compile as little as they can.

A user's first run waits for the compiler. So compiled code uses loops and not NumPy's reductions, each of which would
be compiled too. Do not rename or move a NamedTuple that compiled code takes: numba fails on an old cache that names it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np

from compsuite.core.cache import cache_folder
from compsuite.core.errors import CompsuiteError

F = TypeVar("F", bound=Callable[..., Any])
# Spares a small, hot function the reference counting of every array in its arguments.
NO_ALLOCATION: dict[str, Any] = {"_nrt": False}
# Pass `variable(1)` and not `1`, since numba compiles a function again for each literal argument.
variable = cast(Callable[[int], int], np.int64)


def compiled(**options: Any) -> Callable[[F], F]:
    """Compile a function, and cache its code where numba does by default, or else in our cache, or else nowhere."""
    options |= {"no_cfunc_wrapper": True}

    def decorate(function: F) -> F:
        with suppress(RuntimeError):
            return cast(F, numba.njit(cache=True, **options)(function))
        with suppress(RuntimeError, CompsuiteError):
            vars(numba.config)["CACHE_DIR"] = str(cache_folder("numba"))
            return cast(F, numba.njit(cache=True, **options)(function))
        return cast(F, numba.njit(**options)(function))

    return decorate


def helper(**options: Any) -> Callable[[F], F]:
    """Compile a function that only compiled code calls. It is cached as a part of its callers."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Callable[[F], F], numba.njit(**options))
