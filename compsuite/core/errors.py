"""The error that bad input raises."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# pathlib reports these faults of a path with errors that are not OSError.
_BAD_PATHS = ("Symlink loop", "determine home directory", "embedded null", "surrogates not allowed")


class CompsuiteError(ValueError):
    """Bad input. The message is one line that says what to do; the command line exits 2 with it."""


class StopRunError(CompsuiteError):
    """A system raises this for a fault that every other sentence would meet too. The run then ends at once."""


def unknown(kind: str, name: str, known: Iterable[str]) -> CompsuiteError:
    """The error for a name that is not one of `known`."""
    known = list(known)
    return CompsuiteError(
        f"unknown {kind} {name!r}; use one of: {', '.join(known) or '(there are none)'}{suggestion(name, known)}"
    )


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message that names the nearest of `known`, if any is near."""
    folded = {each.casefold(): each for each in known}
    typed = str(name)[:200].casefold()
    near = difflib.get_close_matches(typed, folded, 1) or [
        each for each in folded if each.endswith(f"/{typed}")
    ]
    return f". Did you mean {folded[near[0]]!r}?" if near else ""


@contextmanager
def refusing_bad_paths() -> Iterator[None]:
    """Turn a fault of a path, a file or the disk into a `CompsuiteError`. It is also a decorator."""
    try:
        yield
    except (BrokenPipeError, CompsuiteError):
        raise
    except OSError as error:
        what = "a file" if error.filename is None else repr(str(error.filename)[:200])
        raise CompsuiteError(
            f"cannot read or write {what} ({error.strerror or error}); "
            "check the path, its permissions and the free space"
        ) from error
    except (RuntimeError, ValueError) as error:
        if not any(sign in str(error) for sign in _BAD_PATHS):
            raise
        raise CompsuiteError(f"a path is not valid ({describe(error)[:300]}); give another") from error


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the place of any bad input before its message."""
    try:
        yield
    except CompsuiteError as error:
        raise CompsuiteError(f"{place}: {error}") from error


def describe(error: BaseException) -> str:
    """An exception as one line."""
    text = " ".join(str(error).split())
    return text if isinstance(error, CompsuiteError) else f"{type(error).__name__}: {text}"
