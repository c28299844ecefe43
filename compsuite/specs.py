"""Systems as users write them: `name` or `name:key=value,key=value`."""

from __future__ import annotations

import inspect
import re
from dataclasses import dataclass, field
from importlib import util
from typing import Any

from compsuite import catalogue, registry
from compsuite.compressor import NEEDS, Compressor
from compsuite.errors import CompsuiteError, unknown

# A default of 1 with no annotation does not say that 0.5 would be wrong.
_KIND_OF_DEFAULT: dict[type, Any] = {bool: bool, int: int | float, float: float}


@dataclass(frozen=True)
class SystemSpec:
    """A system's name, and its options as typed."""

    name: str
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> SystemSpec:
        name, _, rest = text.partition(":")
        options: dict[str, str] = {}
        # A comma parts options only before another key, so a value such as a path may hold one.
        for item in re.split(r",(?=\s*[\w-]+\s*(?:=|,|$))", rest) if rest.strip() else []:
            key, equals, value = (part.strip() for part in item.partition("="))
            key = key.replace("-", "_")
            if not equals or key in options:
                raise CompsuiteError(
                    f"cannot read the system {text!r}; write name:key=value,key=value, each key once"
                )
            options[key] = value
        return cls(name.strip(), options)

    def takes(self, option: str) -> bool:
        return option in parameters(registry.systems.get(self.name))[0]

    def missing_extra(self) -> str | None:
        """What to install, if the system needs an optional library that is absent."""
        extra = catalogue.EXTRAS.get(self.name)
        if extra is None or util.find_spec(extra):
            return None
        return f'{self.name} needs the {extra} extra; in the compsuite folder, run `pip install ".[{extra}]"`'

    def build(self, seed: int = 0) -> Compressor:
        """An unfitted system. A `seed` among the options wins over the argument."""
        if advice := self.missing_extra():
            raise CompsuiteError(advice)
        cls = registry.systems.get(self.name)
        if inspect.isabstract(cls):
            raise CompsuiteError(f"the system {self.name!r} must define compress(self, sentence, budget)")
        known, open_ended = parameters(cls)
        keywords: dict[str, Any] = {"seed": seed} if "seed" in known else {}
        for key, value in self.options.items():
            if key not in known and not open_ended:
                raise unknown(f"{self.name} option", key, known)
            keywords[key] = self._convert(value, known[key]) if key in known else value
        for key, parameter in known.items():
            if parameter.default is parameter.empty and key not in keywords:
                raise CompsuiteError(f"{self.name} needs the option {key!r}; write {self.name}:{key}=VALUE")
        system = cls(**keywords)
        system.seed = keywords.get("seed", seed)
        system.needs = _needs(system)
        for need in system.needs:
            if need not in NEEDS:
                raise unknown(f"{self.name} need", need, NEEDS)
        return system

    def _convert(self, value: str, parameter: inspect.Parameter) -> Any:
        """A typed value, as the parameter's annotation or else its default has it."""
        import pydantic

        kind = parameter.annotation
        if kind is parameter.empty:
            kind = _KIND_OF_DEFAULT.get(type(parameter.default), str)
        config = pydantic.ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
        try:
            return pydantic.TypeAdapter(kind, config=config).validate_python(value)
        except pydantic.ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise CompsuiteError(f"bad option {parameter.name}={value} for {self.name}: {reason}") from error


def _needs(system: Compressor) -> frozenset[str]:
    """What the system declares. Unless its constructor has decided, defining `fit` or `pretrain` declares too."""
    needs = {system.needs} if isinstance(system.needs, str) else set(system.needs)
    if "needs" not in vars(system):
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
