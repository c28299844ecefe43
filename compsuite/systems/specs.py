"""From a system's name and options to the object: each option is checked and converted."""

from __future__ import annotations

import inspect
from collections.abc import Collection
from importlib import util
from typing import Any

from compsuite.core.compressor import NEEDS, Compressor
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.spec import OF_BACKEND, Spec
from compsuite.systems import catalogue, registry

# A default of 1 with no annotation does not say that 0.5 would be wrong.
_KIND_OF_DEFAULT: dict[type, Any] = {bool: bool, int: int | float, float: float}
_GATHERED = "backend_options"
_PLAIN = (str, int, float, type(None))


class SystemSpec(Spec):
    """A system as it was typed, and how to construct it."""

    def takes(self, option: str) -> bool:
        return option in parameters(registry.systems.get(self.name))[0]

    def missing_extra(self) -> str | None:
        """What to install, if the system needs an optional library that is absent."""
        extra = catalogue.EXTRAS.get(self.name)
        return None if extra is None else advice_for_extra(self.name, extra)

    def build(self, seed: int = 0) -> Compressor:
        """An unfitted system. A `seed` among the options wins over the argument."""
        if advice := self.missing_extra():
            raise CompsuiteError(advice)
        cls = registry.systems.get(self.name)
        if inspect.isabstract(cls):
            raise CompsuiteError(f"the system {self.name!r} must define compress(self, sentence, budget)")
        known, _ = parameters(cls)
        keywords = self._keywords()
        if "seed" in known and "seed" not in keywords:
            keywords["seed"] = seed if seed >= 0 else convert_option(str(seed), known["seed"], self.name)
        for key, parameter in known.items():
            if parameter.default is parameter.empty and key not in keywords:
                raise CompsuiteError(f"{self.name} needs the option {key!r}; write {self.name}:{key}=VALUE")
        system = cls(**keywords)
        if isinstance(system, cls):  # and not an instance that the user made, with a seed of its own
            system.seed = keywords.get("seed", seed)
        system.needs = _needs(system)
        for need in system.needs:
            if need not in NEEDS:
                raise unknown(f"{self.name} need", need, NEEDS)
        return system

    def values(self) -> dict[str, Any]:
        """Every option's value, those left at their defaults too."""
        known, _ = parameters(registry.systems.get(self.name))
        return {key: p.default for key, p in known.items() if p.default is not p.empty} | self._keywords()

    def plain_values(self) -> dict[str, Any]:
        """Every option's value for JSON. One that JSON cannot hold is given as typed, or left out if it was not."""
        values = self.values() | {
            key: value for key, value in self.options.items() if key.startswith(OF_BACKEND)
        }
        return {
            key: value if isinstance(value, _PLAIN) else self.options[key]
            for key, value in values.items()
            if isinstance(value, _PLAIN) or key in self.options
        }

    def _keywords(self) -> dict[str, Any]:
        known, open_ended = parameters(registry.systems.get(self.name))
        own, gathered = dict(self.options), {}
        if known.pop(_GATHERED, None):
            of_backend = [key for key in own if key.startswith(OF_BACKEND)]
            gathered = {key.removeprefix(OF_BACKEND): own.pop(key) for key in of_backend}
        for key in own:
            if key not in known and (key == _GATHERED or not open_ended):
                raise unknown(f"{self.name} option", key, known)
        keywords = {
            key: convert_option(v, known[key], self.name) if key in known else v for key, v in own.items()
        }
        return keywords | ({_GATHERED: gathered} if gathered else {})


def is_among(option: str, names: Collection[str]) -> bool:
    """Whether an option is one of these. A back end's options count as the option `backend`."""
    return option.partition(".")[0] in names


def convert_option(value: Any, parameter: inspect.Parameter, owner: str) -> Any:
    """Convert an option's text to the type of the parameter's annotation, or else of its default."""
    import pydantic

    kind = parameter.annotation
    if kind is parameter.empty:
        kind = _KIND_OF_DEFAULT.get(type(parameter.default), str)
    config = pydantic.ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    try:
        return pydantic.TypeAdapter(kind, config=config).validate_python(value)
    except pydantic.ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise CompsuiteError(f"bad option {parameter.name}={value} for {owner}: {reason}") from error


def advice_for_extra(name: str, extra: str) -> str | None:
    if util.find_spec(extra):
        return None
    return f'{name} needs the {extra} extra; in the compsuite folder, run `pip install ".[{extra}]"`'


def _needs(system: Compressor) -> frozenset[str]:
    """The needs that a system declares, and those that follow from its defining `fit` or `pretrain`."""
    needs = {system.needs} if isinstance(system.needs, str) else set(system.needs)
    if "no-fit" not in needs:
        if type(system).fit is not Compressor.fit and "train-if-free" not in needs:
            needs.add("train")
        if type(system).pretrain is not Compressor.pretrain:
            needs.add("text")
    return frozenset(needs)


def parameters(cls: type) -> tuple[dict[str, inspect.Parameter], bool]:
    """A system's options by name, and whether it takes others too. `**options` leads on to its base class."""
    known: dict[str, inspect.Parameter] = {}
    open_ended = False
    for base in cls.__mro__[:-1]:
        if "__init__" in vars(base):
            _, *own = inspect.signature(vars(base)["__init__"], eval_str=True).parameters.values()
            known = {p.name: p for p in own if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)} | known
            if not any(p.kind is p.VAR_KEYWORD for p in own):
                return known, open_ended and base is Compressor
            open_ended = True
    return known, open_ended
