"""`compsuite compress`."""

import io
import json
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Exit, Option

from compsuite.cli.flags import with_settings
from compsuite.core.errors import CompsuiteError
from compsuite.systems.catalogue import DEFAULT_FOR_TEXT


@with_settings("compress")
def compress(
    text: Annotated[
        str | None,
        Argument(metavar="[TEXT]", help="The text to shorten. By default, standard input is read."),
    ] = None,
    budget: Annotated[
        str,
        Option(
            metavar="B",
            help="The limit for each line: free, rate=R, tokens=N, words=N or chars=N. "
            "For subtitles, cps=N allows N characters for each second of a cue.",
        ),
    ] = "free",
    system: Annotated[
        str, Option(metavar="S", help="The system, as NAME or NAME:key=value,key=value.")
    ] = DEFAULT_FOR_TEXT,
    keep: Annotated[
        list[str] | None, Option(metavar="WORD", help="A word or phrase that must stay. Repeatable.")
    ] = None,
    guards: Annotated[
        str,
        Option(
            metavar="full|basic",
            help="Guards keep the words that the meaning depends on. "
            "The basic ones cover only negations, numbers and marks.",
        ),
    ] = "full",
    whole: Annotated[
        bool, Option("--whole", help="Apply the limit to the whole input, and not to each line.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Fail a line rather than let any guard give way to the limit.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Meet the limit even if the meaning changes.")] = False,
    tidy: Annotated[
        bool, Option("--tidy", help="Capitalise a new first word, and correct a and an.")
    ] = False,
    paragraphs: Annotated[
        bool, Option("--paragraphs", help="Join hard-wrapped lines, and shorten each paragraph.")
    ] = False,
    format: Annotated[
        str | None, Option(metavar="text|srt|vtt", help="The input's format. By default it is recognised.")
    ] = None,
    as_json: Annotated[
        bool,
        Option(
            "--json",
            help="Print an object for each line, with the keys line, text, spans, error and warnings.",
        ),
    ] = False,
    **settings: Any,
) -> None:
    """Shorten English text by deleting words.

    Each line of the input gives one line of output. A line that cannot be shortened safely comes back unchanged, and
    the exit code is then 1.
    """
    from compsuite.api.compress import compress_lines

    if text and len(text.split()) == 1 and os.path.isfile(text):  # noqa: PTH113 - Path's raises on a long name
        raise CompsuiteError(f"TEXT is the text itself; to read that file, write < {text} in its place")
    source = _standard_input() if text is None or text == "-" else text
    lines = compress_lines(
        source,
        budget,
        system,
        keep or (),
        guards=guards,
        strict=strict,
        force=force,
        whole=whole,
        tidy=tidy,
        paragraphs=paragraphs,
        format=format,
        **settings,
    )
    failed = False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # a cue that is not UTF-8 comes back as it was
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(
                f"compsuite: warning: {message}", file=sys.stderr
            )
            warnings.filterwarnings("always", ".* is to be kept")
            for line in lines:
                failed |= bool(line.error)
                for remark in [line.error] if line.error else [f"warning: {each}" for each in line.warnings]:
                    print(f"compsuite: line {line.number}: {remark}", file=sys.stderr)
                record = {"line": line.number, "text": line.text, "spans": line.spans, "error": line.error}
                print(json.dumps(record | {"warnings": line.warnings}) if as_json else line.text, flush=True)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if failed:
        raise Exit(1)


def _standard_input() -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        # A byte that is not UTF-8 then costs its own line, and no other.
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)
    return sys.stdin
