"""The commands as one Typer application, and their errors as one line. Each imports its work only when it runs."""

import io
import os
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from compsuite.cli import baselines, build, check, compress, export, names, report, run, score, train
from compsuite.core import progress
from compsuite.core.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.core.version import VERSION


class _Command(TyperCommand):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Refuse a flag that takes one value and is given twice. Typer would drop the first value."""
        *_, given = self.make_parser(context).parse_args(list(arguments))
        for flag, count in Counter(given).items():
            if count > 1 and not (flag.multiple or getattr(flag, "is_flag", False)):
                raise CompsuiteError(
                    f"{flag.opts[0]} is given {count} times, and takes one value; give it once"
                )
        return super().parse_args(context, arguments)


app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
exports = typer.Typer(help="Write files for other programs.", rich_markup_mode=None)
for command in (
    run.run,
    baselines.baselines,
    score.score,
    report.report,
    build.build,
    compress.compress,
    train.train,
    check.check,
):
    app.command(cls=_Command)(command)
app.command("list", cls=_Command)(names.list_names)
for command in (export.corpus, export.problems, export.ratings):
    exports.command(cls=_Command)(command)
app.add_typer(exports, name="export")

# Typer exports no name for the base of its usage errors, and newer releases bring their own click.
_UsageError: Any = typer.BadParameter.__base__


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Compare sentence compressors. Start with `compsuite run`."""
    if version or context.invoked_subcommand is None:
        print(f"compsuite {VERSION}" if version else context.get_help())
        raise typer.Exit


def call(arguments: Sequence[str]) -> int:
    """Run a command, and give its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with refusing_bad_paths(), warnings.catch_warnings(action="always", category=UserWarning):
            warn_once = cache(lambda text: print(f"compsuite: warning: {text}", file=sys.stderr))
            warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
            code = app(arguments, prog_name="compsuite", standalone_mode=False) or 0
            sys.stdout.flush()
        return code
    except CompsuiteError as error:
        message = str(error)
    except BrokenPipeError:
        message = "the reader of the output has gone"
    except _UsageError as error:
        message = _usage_message(error)
    finally:
        progress.close()
    print("compsuite:", " ".join(message.split()), file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # or Python would fail at it again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 2


def _usage_message(error: Any) -> str:
    if error.ctx is None:
        return error.format_message()
    command = error.ctx.command
    if type(error).__name__ == "NoSuchOption":
        flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
        return str(unknown("option", error.option_name, flags))
    known = f"use one of: {', '.join(command.commands)}" if hasattr(command, "commands") else None
    return f"{error.format_message().rstrip('.')}; {known or f'see `{error.ctx.command_path} --help`'}"
