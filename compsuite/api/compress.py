"""`compsuite.compress`: raw text in, and a deletion of it out, line by line."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import IOBase
from os import PathLike

from compsuite.core.budget import BudgetRule
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError, describe, unknown
from compsuite.systems import models
from compsuite.systems.catalogue import DEFAULT_FOR_TEXT
from compsuite.systems.plugins import load_plugins
from compsuite.systems.specs import SystemSpec
from compsuite.text.guards.basic import Protected
from compsuite.text.guards.deletable import Leeway
from compsuite.text.layouts import FORMATS, Piece, SubtitleFile, pieces, whole_text
from compsuite.text.passage import Span, TextCompressor
from compsuite.text.subtitles import check_nothing_lost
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
    force: bool = False,
    whole: bool = False,
    tidy: bool = False,
    paragraphs: bool = False,
    format: str | None = None,
    parser: str = DEFAULT_PARSER,
    plugins: Sequence[str | PathLike[str]] = (),
) -> str:
    """Shorten each line of a text to the budget, and give the new text.

    A line that cannot be shortened safely raises `CompsuiteError`. Warnings go to Python's `warnings`.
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
        force=force,
        whole=whole,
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
    force: bool = False,
    whole: bool = False,
    tidy: bool = False,
    paragraphs: bool = False,
    format: str | None = None,
    parser: str = DEFAULT_PARSER,
    plugins: Sequence[str | PathLike[str]] = (),
) -> Iterator[Line]:
    """Shorten lines as they are read, and give a result for each line, paragraph or subtitle cue.

    A result has `number`, `text`, `spans`, `warnings`, and an `error` if it failed. With `whole` there is one
    result, for all of the input.
    """
    format = format and format.lower()
    for kind, name, known in (("guards", guards, GUARDS), ("format", format or "text", FORMATS)):
        if name not in known:
            raise unknown(kind, name, known)
    if strict and force:
        raise CompsuiteError("--strict lets no guard give way, and --force any; give one of them")
    rule = BudgetRule.parse(str(budget), raw_text=True)
    protected = Protected([keep] if isinstance(keep, str) else keep)
    load_plugins(plugins)
    compressor = _open(system, rule)
    reader = Parser(parser) if "parse" in compressor.needs else None
    if reader:
        reader.identity  # noqa: B018 - a missing parser is refused now
    lines = lines.split("\n") if isinstance(lines, str) else lines
    leeway = Leeway.NONE if strict else Leeway.ANY if force else Leeway.SLIGHT
    shortener = TextCompressor(compressor, reader, protected, guards == "full", leeway, tidy)
    is_at_hand = isinstance(lines, Sequence) or (isinstance(lines, IOBase) and lines.seekable())
    parts = pieces(lines, format, paragraphs, may_wait=is_at_hand or whole or rule.kind == "cps")
    results = _results([whole_text(parts)] if whole else parts, shortener, rule)
    return _with_unmatched(results, protected, streaming=not (whole or isinstance(lines, Sequence)))


def _results(
    parts: Iterable[Piece | SubtitleFile], shortener: TextCompressor, rule: BudgetRule
) -> Iterator[Line]:
    """No cue is given out until all of its file has been checked."""
    is_intact = True
    for part in parts:
        if isinstance(part, Piece):
            if rule.kind == "cps" and str(part.text).strip():
                raise CompsuiteError(
                    "the budget cps=N is for subtitles; give SRT or WebVTT in UTF-8, or use chars=N"
                )
            line = _result(part, shortener, rule)
            is_intact = is_intact and line.text == part.text and not line.error
            yield line
            continue
        if not is_intact:
            raise CompsuiteError(
                f"line {part.first + 1}: subtitles begin here, below lines that were taken for text; "
                f"give --format {part.format}"
            )
        lines = [_result(piece, shortener, rule) for piece in list(part.pieces())]
        output = [*part.lines[: part.first], *(each for line in lines for each in line.text.split("\n"))]
        check_nothing_lost(part.lines, output, part.format)
        yield from lines


def _result(piece: Piece, shortener: TextCompressor, rule: BudgetRule) -> Line:
    if not isinstance(piece.text, str):
        return Line(piece.number, "", (), f"it is {type(piece.text).__name__}, not str")
    unchanged = Line(piece.number, piece.text, ((0, len(piece.text)),) if piece.text else ())
    if piece.is_stray:
        return replace(unchanged, warnings=("it is in no cue, so it is left as it is",))
    if piece.fixed or (rule.kind == "cps" and piece.cue is None):
        return unchanged
    cue = "" if piece.cue is None else f"cue {piece.cue}: "
    try:
        found = shortener.compress(piece, rule)
    except Exception as error:
        return replace(unchanged, error=cue + describe(error))
    return Line(piece.number, found.text, found.spans, warnings=tuple(cue + each for each in found.warnings))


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
