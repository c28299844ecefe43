"""`compsuite.compress`: raw text in, and a deletion of it out, line by line."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import IOBase
from typing import Any

from compsuite.api.keywords import takes_settings
from compsuite.api.settings import CompressSettings
from compsuite.core.budget import BudgetRule
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError, describe, unknown
from compsuite.systems import models
from compsuite.systems.catalogue import DEFAULT_FOR_TEXT, IGNORE_ENTITIES
from compsuite.systems.plugins import load_plugins
from compsuite.systems.specs import SystemSpec
from compsuite.text.guards.basic import Protected
from compsuite.text.guards.deletable import Leeway
from compsuite.text.passage import Line, TextCompressor, unchanged
from compsuite.text.pieces import FORMATS, Piece, SubtitleFile, pieces, whole_text
from compsuite.text.subtitles import check_nothing_lost
from compsuite.tokens.parsing import Parser

GUARDS = ("full", "basic")


@takes_settings("compress")
def compress(text: str, *arguments: Any, **settings: Any) -> str:
    """Shorten each line of a text to the budget, and give the new text.

    A line that cannot be shortened safely raises `CompsuiteError`. Warnings go to Python's `warnings`.
    """
    if not isinstance(text, str):
        raise CompsuiteError("compress takes one text; give several lines to compress_lines")
    outputs = []
    for line in compress_lines(text, *arguments, **settings):
        if line.error:
            raise CompsuiteError(f"line {line.number}: {line.error}")
        for warning in line.warnings:
            warnings.warn(f"line {line.number}: {warning}", stacklevel=2)
        outputs.append(line.text)
    return "\n".join(outputs)


@takes_settings("compress")
def compress_lines(lines: Iterable[str], *arguments: Any, **settings: Any) -> Iterator[Line]:
    """Shorten lines as they are read, and give a result for each line, paragraph or subtitle cue.

    A result has `number`, `text`, `spans`, `warnings`, and an `error` if it failed. With `whole` there is one
    result, for all of the input.
    """
    asked = CompressSettings(*arguments, **settings)
    format = asked.format and asked.format.lower()
    if asked.guards not in GUARDS:
        raise unknown("guards", asked.guards, GUARDS)
    if format and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if asked.strict and asked.force:
        raise CompsuiteError("--strict lets no guard give way, and --force any; give one of them")
    rule = BudgetRule.parse(str(asked.budget), raw_text=True)
    compressor = _text_compressor(asked, rule)
    lines = lines.split("\n") if isinstance(lines, str) else lines
    is_at_hand = isinstance(lines, Sequence) or (isinstance(lines, IOBase) and lines.seekable())
    parts = pieces(lines, format, asked.paragraphs, may_wait=is_at_hand or asked.whole or rule.kind == "cps")
    results = _results([whole_text(parts)] if asked.whole else parts, compressor, rule)
    is_stream = not (asked.whole or isinstance(lines, Sequence))
    return _warning_of_unmatched(results, compressor.protected, is_stream)


def _text_compressor(asked: CompressSettings, rule: BudgetRule) -> TextCompressor:
    protected = Protected([asked.keep] if isinstance(asked.keep, str) else asked.keep)
    load_plugins(asked.plugins)
    system = _load_system(asked.system, rule)
    parser = Parser(asked.parser) if "parse" in system.needs else None
    if parser:
        parser.identity  # noqa: B018 - a missing parser is refused now
    leeway = Leeway.NONE if asked.strict else Leeway.ANY if asked.force else Leeway.SLIGHT
    entities = SystemSpec.parse(asked.system).name not in IGNORE_ENTITIES
    return TextCompressor(system, parser, protected, asked.guards == "full", leeway, asked.tidy, entities)


def _results(
    parts: Iterable[Piece | SubtitleFile], compressor: TextCompressor, rule: BudgetRule
) -> Iterator[Line]:
    """Yield each piece's result. A subtitle file is checked whole before any of its cues is yielded."""
    is_intact = True
    for part in parts:
        if isinstance(part, Piece):
            if rule.kind == "cps" and str(part.text).strip():
                raise CompsuiteError(
                    "the budget cps=N is for subtitles; give SRT or WebVTT in UTF-8, or use chars=N"
                )
            line = _result(part, compressor, rule)
            is_intact = is_intact and line.text == part.text and not line.error
            yield line
            continue
        if not is_intact:
            raise CompsuiteError(
                f"line {part.first + 1}: subtitles begin here, below lines that were taken for text; "
                f"give --format {part.format}"
            )
        lines = [_result(piece, compressor, rule) for piece in list(part.pieces())]
        output = [*part.lines[: part.first], *(each for line in lines for each in line.text.split("\n"))]
        check_nothing_lost(part.lines, output, part.format)
        yield from lines


def _result(piece: Piece, compressor: TextCompressor, rule: BudgetRule) -> Line:
    if not isinstance(piece.text, str):
        return Line(piece.number, "", (), f"it is {type(piece.text).__name__}, not str")
    if piece.is_stray:
        return unchanged(piece, warnings=("it is in no cue, so it is left as it is",))
    if piece.fixed or (rule.kind == "cps" and piece.cue is None):
        return unchanged(piece)
    cue = "" if piece.cue is None else f"cue {piece.cue}: "
    try:
        found = compressor.compress(piece, rule)
    except Exception as error:
        return unchanged(piece, error=cue + describe(error))
    return replace(found, warnings=tuple(cue + each for each in found.warnings))


def _warning_of_unmatched(results: Iterator[Line], protected: Protected, is_stream: bool) -> Iterator[Line]:
    """Yield the results, and warn of each phrase to keep that the input lacks.

    The warning goes on the first result. A stream's has been given out by then, so it gets a Python warning.
    """

    def unmatched() -> list[str]:
        return [f"{phrase!r} is to be kept, but is not in the text" for phrase in protected.unmatched]

    if is_stream or not protected.unmatched:
        yield from results
        for warning in unmatched():
            warnings.warn(warning, stacklevel=2)
    elif lines := list(results):
        lines[0] = replace(lines[0], warnings=(*lines[0].warnings, *unmatched()))
        yield from lines


def _load_system(typed: str, rule: BudgetRule) -> Compressor:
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
