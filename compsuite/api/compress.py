"""`compsuite.compress`: raw text in, and a deletion of it out, line by line."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike

import regex

from compsuite.core.budget import BudgetRule
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError, describe, unknown
from compsuite.systems import models
from compsuite.systems.catalogue import DEFAULT_FOR_TEXT
from compsuite.systems.plugins import load_plugins
from compsuite.systems.specs import SystemSpec
from compsuite.text.guards import Protected
from compsuite.text.layouts import FORMATS, Piece, pieces
from compsuite.text.line import LineCompressor, Shortened, Span
from compsuite.text.markup import TAG
from compsuite.tokens.parsing import DEFAULT_PARSER, Parser

GUARDS = ("full", "basic")


@dataclass(frozen=True)
class Line:
    """One line's result. `spans` are the kept stretches of the source, as (start, end) in code points."""

    number: int
    text: str
    spans: tuple[Span, ...]
    error: str | None = None
    warnings: tuple[str, ...] = ()


def compress(
    text: str,
    budget: str = "free",
    system: str = DEFAULT_FOR_TEXT,
    keep: Sequence[str] | str = (),
    *,
    guards: str = "full",
    strict: bool = False,
    tidy: bool = False,
    paragraphs: bool = False,
    format: str | None = None,
    parser: str = DEFAULT_PARSER,
    plugins: Sequence[str | PathLike[str]] = (),
) -> str:
    """The text with each of its lines compressed to the budget. A line that cannot be raises `CompsuiteError`.

    A line's warnings go to Python's `warnings`.
    """
    if not isinstance(text, str):
        raise CompsuiteError("compress takes one text; give several lines to compress_lines")
    outputs = []
    for line in compress_lines(
        text,
        budget,
        system,
        keep,
        guards=guards,
        strict=strict,
        tidy=tidy,
        paragraphs=paragraphs,
        format=format,
        parser=parser,
        plugins=plugins,
    ):
        if line.error:
            raise CompsuiteError(f"line {line.number}: {line.error}")
        for warning in line.warnings:
            warnings.warn(f"line {line.number}: {warning}", stacklevel=2)
        outputs.append(line.text)
    return "\n".join(outputs)


def compress_lines(
    lines: Iterable[str],
    budget: str = "free",
    system: str = DEFAULT_FOR_TEXT,
    keep: Sequence[str] | str = (),
    *,
    guards: str = "full",
    strict: bool = False,
    tidy: bool = False,
    paragraphs: bool = False,
    format: str | None = None,
    parser: str = DEFAULT_PARSER,
    plugins: Sequence[str | PathLike[str]] = (),
) -> Iterator[Line]:
    """A result for each line, paragraph or cue, as it is read. One that fails has an `error`, and the rest go on."""
    format = format and format.lower()
    for kind, name, known in (("guards", guards, GUARDS), ("format", format or "text", FORMATS)):
        if name not in known:
            raise unknown(kind, name, known)
    rule = _rule(str(budget))
    protected = Protected([keep] if isinstance(keep, str) else keep)
    load_plugins(plugins)
    compressor = _open(system, rule)
    reader = Parser(parser) if "parse" in compressor.needs else None
    if reader:
        reader.identity  # noqa: B018 - a missing parser is refused now
    lines = lines.split("\n") if isinstance(lines, str) else lines
    shorten = LineCompressor(compressor, reader, protected, guards == "full", tidy).compress
    results = (_result(piece, shorten, rule, strict) for piece in pieces(lines, format, paragraphs))
    return _with_unmatched(results, protected, streaming=not isinstance(lines, Sequence))


def _rule(budget: str) -> BudgetRule:
    known = "use free, rate=R, tokens=N or chars=N"
    kind, _, value = (part.strip() for part in budget.partition("="))
    if BudgetRule(budget.strip()).needs_reference:
        raise CompsuiteError(f"the budget {budget} needs a reference; {known}")
    if kind == "cps":
        if not (regex.fullmatch(r"[0-9]{1,4}(?:\.[0-9]{1,9})?", value) and Fraction(value)):
            raise CompsuiteError(f"impossible budget {budget!r}: give the characters a second, as in cps=17")
        return BudgetRule(kind, Fraction(value))
    if kind not in ("free", "rate", "tokens", "chars"):
        raise CompsuiteError(f"unknown budget {budget!r}; {known}, as in chars=80, or cps=N for subtitles")
    return BudgetRule.parse(budget)


def _result(
    piece: Piece, shorten: Callable[[str, BudgetRule], Shortened], rule: BudgetRule, strict: bool
) -> Line:
    """A cue that fails comes back as it was, since an empty one would lose its text and end the block."""
    if piece.fixed or (rule.kind == "cps" and not str(piece.text).strip().strip("0123456789")):
        return Line(piece.number, piece.text, ((0, len(piece.text)),) if piece.text else ())
    if rule.kind == "cps" and piece.seconds is None:
        raise CompsuiteError("the budget cps=N is for subtitles; give SRT or WebVTT in UTF-8, or use chars=N")
    try:
        if not isinstance(piece.text, str):
            raise CompsuiteError(f"it is {type(piece.text).__name__}, not str")
        found = _at_speed(piece, shorten, rule.amount) if rule.kind == "cps" else shorten(piece.text, rule)
        if strict and found.warnings:
            raise CompsuiteError(f"no faithful output fits the budget: {found.warnings[0]}")
    except Exception as error:
        if piece.seconds is None:
            return Line(piece.number, "", (), describe(error))
        return Line(piece.number, piece.text, ((0, len(piece.text)),), describe(error))
    return Line(piece.number, found.text, found.spans, warnings=found.warnings)


def _at_speed(cue: Piece, shorten: Callable[[str, BudgetRule], Shortened], speed: Fraction) -> Shortened:
    """Tags take no time to read. An output may have fewer than its cue, so the room for them can shrink."""

    def tags(text: str) -> int:
        return sum(map(len, regex.findall(TAG, text)))

    limit, room = math.floor(speed * Fraction(f"{cue.seconds:.3f}")), tags(cue.text)
    if limit < 1:
        raise CompsuiteError("the cue is shown for too short a time to read anything; correct its times")
    while True:
        found = shorten(cue.text, BudgetRule("chars", Fraction(limit + room)))
        if len(found.text) - tags(found.text) <= limit:
            return found
        room = tags(found.text)


def _with_unmatched(results: Iterator[Line], protected: Protected, streaming: bool) -> Iterator[Line]:
    """Only the end of the input shows that a phrase is nowhere. A stream's lines are gone by then."""

    def unmatched() -> list[str]:
        return [f"{phrase!r} is to be kept, but is not in the text" for phrase in protected.unmatched]

    if streaming or not protected.unmatched:
        yield from results
        for warning in unmatched():
            warnings.warn(warning, stacklevel=2)
    elif lines := list(results):
        lines[0] = replace(lines[0], warnings=(*lines[0].warnings, *unmatched()))
        yield from lines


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
