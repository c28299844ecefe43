"""`compsuite.compress`: raw text in, and a deletion of it out, line by line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import NamedTuple

from compsuite import models
from compsuite.budget import BudgetRule
from compsuite.catalogue import DEFAULT_FOR_TEXT, DEFAULT_PARSER
from compsuite.compressor import Compressor
from compsuite.errors import CompsuiteError, describe
from compsuite.parsing import Parser
from compsuite.plugins import load_plugins
from compsuite.specs import SystemSpec
from compsuite.text.guards import Protected
from compsuite.text.line import LineCompressor, Span


class Line(NamedTuple):
    """One line's result. `spans` are the kept stretches of the source, as (start, end) in code points."""

    number: int
    text: str
    spans: tuple[Span, ...]
    error: str | None = None


def compress(
    text: str,
    budget: str = "free",
    system: str = DEFAULT_FOR_TEXT,
    keep: Sequence[str] | str = (),
    *,
    parser: str = DEFAULT_PARSER,
    plugins: Sequence[str | PathLike[str]] = (),
) -> str:
    """The text with each of its lines compressed to the budget. A line that cannot be raises `CompsuiteError`."""
    if not isinstance(text, str):
        raise CompsuiteError("compress takes one text; give several lines to compress_lines")
    outputs = []
    for line in compress_lines(text.split("\n"), budget, system, keep, parser=parser, plugins=plugins):
        if line.error:
            raise CompsuiteError(f"line {line.number}: {line.error}")
        outputs.append(line.text)
    return "\n".join(outputs)


def compress_lines(
    lines: Iterable[str],
    budget: str = "free",
    system: str = DEFAULT_FOR_TEXT,
    keep: Sequence[str] | str = (),
    *,
    parser: str = DEFAULT_PARSER,
    plugins: Sequence[str | PathLike[str]] = (),
) -> Iterator[Line]:
    """A result for each line, as it is read. A line that fails has an `error` and no text, and the rest go on."""
    rule = _rule(str(budget))
    protected = Protected([keep] if isinstance(keep, str) else keep)
    load_plugins(plugins)
    compressor = _open(system, rule)
    reader = Parser(parser) if "parse" in compressor.needs else None
    if reader:
        reader.identity  # noqa: B018 - a missing parser is refused now
    lines = lines.split("\n") if isinstance(lines, str) else lines
    return _results(LineCompressor(compressor, reader, rule, protected), lines)


def _rule(budget: str) -> BudgetRule:
    known = "use free, rate=R, tokens=N or chars=N"
    if BudgetRule(budget.strip()).needs_reference:
        raise CompsuiteError(f"the budget {budget} needs a reference; {known}")
    if budget.partition("=")[0].strip() not in ("free", "rate", "tokens", "chars"):
        raise CompsuiteError(f"unknown budget {budget!r}; {known}, as in chars=80")
    return BudgetRule.parse(budget)


def _results(compressor: LineCompressor, lines: Iterable[str]) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        try:
            if not isinstance(line, str):
                raise CompsuiteError(f"it is {type(line).__name__}, not str")
            result = Line(number, *compressor.compress(line.removesuffix("\n").removesuffix("\r")))
        except Exception as error:
            result = Line(number, "", (), describe(error))
        yield result


def _open(typed: str, rule: BudgetRule) -> Compressor:
    spec = SystemSpec.parse(typed)
    system, _, saved = models.construct(spec)
    if not system.honours_guards or "references" in system.needs:
        raise CompsuiteError(
            f"{spec.name} cannot honour the guards on meaning (a budget's keep and requires); "
            f"use {DEFAULT_FOR_TEXT}, or another system with honours_guards = True"
        )
    if "dev" in system.needs:
        raise CompsuiteError(
            f"{typed} is calibrated on a corpus, and there is none here; leave out match_rate, and give a --budget"
        )
    if saved:
        models.restore(system, saved)
    elif "train" in system.needs or ("train-if-free" in system.needs and rule.kind == "free"):
        raise CompsuiteError(
            f"{spec.name} must be trained first: run `compsuite train {typed} --corpus google --out DIR`, "
            f"and then use the system {spec.name}:model=DIR"
        )
    system.warm_up()
    return system
