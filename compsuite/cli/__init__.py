"""The `compsuite` command. Each subcommand imports its work only when it runs."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer

from compsuite.cli import baselines, check, compress, export, names, report, run, score, train
from compsuite.core import progress
from compsuite.core.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.core.version import VERSION

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    run.run,
    baselines.baselines,
    score.score,
    report.report,
    compress.compress,
    train.train,
    check.check,
):
    app.command()(command)
app.add_typer(export.app, name="export")
app.command("list")(names.list_names)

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


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit 0 on success, 1 if some sentences or checks failed, 2 on bad input and 130 on Ctrl-C."""
    # A command makes many small objects and few cycles. Looking for cycles took an eighth of `score`'s time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with refusing_bad_paths():
            code = _dispatch(sys.argv[1:] if arguments is None else arguments)
            sys.stdout.flush()
        sys.exit(code)
    except CompsuiteError as error:
        message = str(error)
    except BrokenPipeError:
        message = "the reader of the output has gone"
    except _UsageError as error:
        message = _usage_message(error)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    finally:
        progress.close()
    print("compsuite:", " ".join(message.split()), file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:  # or Python would fail at it again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(2)


def _dispatch(arguments: Sequence[str]) -> int:
    match arguments:
        # Typer imports pydantic to convert any value, which would double the time of a plain `list`.
        case ["list", kind] if kind.isalpha():
            names.list_names(kind)
            return 0
        case _:
            return app(arguments, prog_name="compsuite", standalone_mode=False) or 0


def _usage_message(error: Any) -> str:
    if error.ctx is None:
        return error.format_message()
    command = error.ctx.command
    if type(error).__name__ == "NoSuchOption":
        flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
        return str(unknown("option", error.option_name, flags))
    known = f"use one of: {', '.join(command.commands)}" if hasattr(command, "commands") else None
    return f"{error.format_message().rstrip('.')}; {known or f'see `{error.ctx.command_path} --help`'}"
