"""A key for a function, a class or any value, which is the same wherever the same code is loaded."""

import hashlib
from collections.abc import Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle

from compsuite.core.cache import digest
from compsuite.systems.sources import is_users


def object_key(target: object) -> str:
    """It covers the user's own code that the target reaches, and the values that this code uses."""
    seen: dict[int, object] = {}
    names: set[str] = set()
    modules: list[ModuleType] = []

    def parts(value: Any) -> object:
        if isinstance(value, str | bytes | int | float | None):
            return repr(value)
        if isinstance(value, list | tuple):
            return list(map(parts, value))
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if id(value) in seen:
            return None
        seen[id(value)] = value
        if isinstance(value, Mapping):
            return [(repr(key), parts(each)) for key, each in value.items()]
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, parts(value.co_consts)]
        if isinstance(value, ModuleType):
            modules.extend([value] * is_users(value.__name__))
            return value.__name__
        if isinstance(value, FunctionType) and is_users(value.__globals__.get("__name__")):
            names.update(used := _names(value.__code__))
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            shared = _attributes(value.__globals__, used)
            return parts([value.__code__, value.__defaults__, value.__kwdefaults__, cells, shared])
        if isinstance(value, type) and is_users(value.__module__):
            return parts(
                [value.__bases__, {k: v for k, v in vars(value).items() if callable(v) or k[0] != "_"}]
            )
        if isinstance(value, partial | MethodType):
            return parts(
                value.__reduce__()[1:] if isinstance(value, partial) else (value.__func__, value.__self__)
            )
        if isinstance(value, property) or (callable(value) and hasattr(value, "__wrapped__")):
            return parts(value.fget if isinstance(value, property) else value.__wrapped__)
        if is_users(type(value).__module__) and hasattr(value, "__dict__"):
            return parts([type(value), vars(value)])
        try:
            return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()
        except Exception:
            return type(value).__qualname__

    found = [parts(target)]
    # Of a module, only what the code names counts. The list grows as more of them are reached.
    for module in modules:
        found.append(parts(_attributes(vars(module), names)))
    return digest(found)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )


def _attributes(scope: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: scope[name] for name in sorted(names & scope.keys()) if not name.startswith("__")}
