"""`compsuite compress`."""

import io
import json
import os
import sys
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Exit, Option

from compsuite.cli.flags import with_settings
from compsuite.core.errors import CompsuiteError


@with_settings("compress")
def compress(
    text: Annotated[
        str | None,
        Argument(metavar="[TEXT]", help="The text to shorten. By default, standard input is read."),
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
    lines = compress_lines(source, **settings)
    failed = False
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # a cue that is not UTF-8 comes back as it was
    try:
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
