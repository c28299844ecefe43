"""The error that bad input raises."""

from collections.abc import Iterable


class CompsuiteError(ValueError):
    """Bad input. The message is one line that says what to do; the command line exits 2 with it."""


def unknown(kind: str, name: str, known: Iterable[str]) -> CompsuiteError:
    """The error for a name that is not one of `known`."""
    return CompsuiteError(f"unknown {kind} {name!r}; use one of: {', '.join(known) or '(there are none)'}")


def describe(error: BaseException) -> str:
    """An exception as one line."""
    text = " ".join(str(error).split())
    return text if isinstance(error, CompsuiteError) else f"{type(error).__name__}: {text}"
