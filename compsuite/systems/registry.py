"""Names for systems, back ends, metrics and corpora. A built-in is imported only when it is used."""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.systems import catalogue

T = TypeVar("T")
_loading: str | None = None
# Every call of a back end looks it up.
_module = cache(import_module)


class Origin(NamedTuple):
    """The plug-in file's or entry point's module that registered a name, or else the one that defines the object."""

    module: str
    is_plugin: bool = False


class Registry:
    """The things of one kind, by name."""

    def __init__(self, kind: str, built_in: dict[str, tuple[str, str]], base: str | None = None) -> None:
        self.kind = kind
        self._built_in = built_in
        self._base = base
        self.added: dict[str, Any] = {}
        self.origins: dict[str, Origin] = {}

    def register(self, name: str) -> Callable[[T], T]:
        """A decorator that makes a class or function known under `name`."""
        if not isinstance(name, str) or not re.fullmatch(r"[^:\r\n]+", name) or name != name.strip():
            raise CompsuiteError(f'a {self.kind} needs a name with no colon, as in @register("my-name")')
        if name in self._built_in:
            raise CompsuiteError(f"{name!r} is a built-in {self.kind}; choose another name")

        def add(target: T) -> T:
            base = pkgutil.resolve_name(self._base) if self._base else None
            if base and not (isinstance(target, type) and issubclass(target, base)):
                raise CompsuiteError(
                    f"the {self.kind} {name!r} must be a subclass of compsuite.{base.__name__}"
                )
            # The same module may define it again, as a notebook does when a cell is run twice.
            origin = Origin(_loading or getattr(target, "__module__", None) or "__main__", bool(_loading))
            if name in self.added and self.origins.get(name, origin).module != origin.module:
                raise CompsuiteError(f"two plug-ins register the {self.kind} {name!r}; rename one of them")
            self.added[name], self.origins[name] = target, origin
            return target

        return add

    def __contains__(self, name: str) -> bool:
        return name in self._built_in or name in self.added

    def require(self, name: str) -> None:
        if name not in self:
            raise unknown(self.kind, name, self.summaries())

    def get(self, name: str) -> Any:
        self.require(name)
        if name in self.added:
            return self.added[name]
        module, _, attribute = self._built_in[name][0].partition(":")
        return getattr(_module(module), attribute)

    def summaries(self) -> dict[str, str]:
        """Each name with one line about it."""
        added = {
            name: (target.__doc__ or "plug-in").strip().split("\n")[0] for name, target in self.added.items()
        }
        return {name: summary for name, (_, summary) in self._built_in.items()} | added


systems = Registry("system", catalogue.SYSTEMS | catalogue.HARD_SET, "compsuite.core.compressor:Compressor")
backends = Registry("back end", catalogue.BACKENDS)
corpora = Registry("corpus", catalogue.CORPORA, "compsuite.corpora.corpus:Corpus")
metrics = Registry("metric", {})

register = systems.register
register_corpus = corpora.register


def register_backend(name: str, *, arcs: bool = False, concepts: bool = False) -> Callable[[T], T]:
    """A decorator that makes a function known as the back end `name`.

    The function takes a `Problem` and a time limit in seconds, and gives a `Solution`. Its other keywords are its
    options, and one named `start` can be given a mask to start from. It gets problems with arcs only if `arcs` is
    true, and with concepts only if `concepts` is.
    """
    add = backends.register(name)

    def marked(function: T) -> T:
        vars(function).update(takes_arcs=arcs, takes_concepts=concepts)
        return add(function)

    return marked if arcs or concepts else add


@contextmanager
def loading(module: str) -> Iterator[None]:
    """Credit what is registered meanwhile to a plug-in's module."""
    global _loading
    outer, _loading = _loading, module
    try:
        yield
    finally:
        _loading = outer
