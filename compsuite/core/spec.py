"""A name with options, as users write a system or a metric: `name` or `name:key=value,key=value`."""

import re
from dataclasses import dataclass, field
from typing import Self

from compsuite.core.errors import CompsuiteError

OF_BACKEND = "backend."
"""What the options of a system's back end begin with."""


@dataclass(frozen=True)
class Spec:
    """A name and its options. The options' values are text, as they were typed."""

    name: str
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, rest = text.partition(":")
        options: dict[str, str] = {}
        # A comma parts options only before another key, so a value such as a path may hold one.
        for item in re.split(r",(?=\s*[\w.-]+\s*=|\s*[\w-]+\s*(?:,|$))", rest) if rest.strip() else []:
            key, equals, value = (part.strip() for part in item.partition("="))
            key = key.replace("-", "_")
            if not equals or key in options:
                raise CompsuiteError(
                    f"cannot read the system {text!r}; write name:key=value,key=value, each key once"
                )
            options[key] = value
        return cls(name.strip(), options)

    def __str__(self) -> str:
        options = ",".join(f"{key}={value}" for key, value in self.options.items())
        return f"{self.name}:{options}" if options else self.name
