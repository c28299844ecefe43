"""Systems given as Python objects: each is registered under a name for the length of one run."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Sentence
from compsuite.systems import registry

Given = Callable[[Sentence, Budget], Compression | str] | type[Compressor] | Compressor
_SETTABLE_ON_A_FUNCTION = ("needs", "depends_on", "honours_budget", "deterministic", "trained_on")


@contextmanager
def registered(systems: Any) -> Iterator[Any]:
    """The value of `systems=`, with a name in the place of each object. The registry is then as it was."""
    before = dict(registry.systems.added), dict(registry.systems.origins)
    entries: list[Any] = []

    def add(name: str, target: Given) -> None:
        if name in entries:
            raise CompsuiteError(
                f'two systems are called {name!r}; name them, as in systems={{"a": first, "b": second}}'
            )
        if registry.systems.added.get(name) is not target:
            registry.systems.added.pop(name, None)
            registry.systems.register(name)(_as_class(target))
            registry.systems.origins[name] = registry.Origin(
                getattr(target, "__module__", None) or "__main__"
            )
        entries.append(name)

    try:
        for entry in systems if isinstance(systems, list | tuple) else [systems]:
            if isinstance(entry, Mapping) and entry and all(map(_is_object, entry.values())):
                for name, target in entry.items():
                    add(name, target)
            elif _is_object(entry):
                add(_name_of(entry), entry)
            else:
                entries.append(entry)
        yield None if systems is None else entries
    finally:
        registry.systems.added, registry.systems.origins = before


def _is_object(value: object) -> bool:
    return callable(value) or isinstance(value, Compressor)


def _name_of(target: Given) -> str:
    names = [name for name, known in registry.systems.added.items() if known is target]
    return names[0] if names else getattr(target, "__name__", type(target).__name__).strip("<>")


def _as_class(target: Any) -> type:
    if isinstance(target, type):
        return target

    class Function(Compressor):
        deterministic = True  # it is given no seed
        made_from = staticmethod(target)

        def compress(self, sentence: Sentence, budget: Budget) -> Compression | str:
            return target(sentence, budget)

    if not isinstance(target, Compressor):
        for name in filter(lambda name: hasattr(target, name), _SETTABLE_ON_A_FUNCTION):
            setattr(Function, name, getattr(target, name))
        return Function

    class Instance(Function):
        def __new__(cls, seed: int = 0) -> Any:
            return copy.copy(target)

    return Instance
