"""`compsuite report`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from compsuite.cli.flags import with_settings


@with_settings("report")
def report(
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="DIR...", help="The run folders, which are merged into one report."),
    ] = None,
    **settings: Any,
) -> None:
    """Make tables, plots or a web page from finished runs."""
    from compsuite.api.report import report

    text = report(folders or [], **settings)
    if "out" in settings and settings.get("format") != "plots":
        print(f"Wrote {settings['out']}", file=sys.stderr)
    else:
        sys.stdout.write(text)
