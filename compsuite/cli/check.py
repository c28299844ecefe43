"""`compsuite check`."""

from typing import Annotated

from typer import Argument, Exit, Option

import compsuite
from compsuite.cli.flags import Plugins


def check(
    system: Annotated[str, Argument(metavar="NAME", help="A system, with any options, or a back end.")],
    plugin: Plugins = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each sentence.")] = 10,
) -> None:
    """Try a system or a back end against the interface and the budgets."""
    findings = compsuite.check(system, plugins=plugin or (), timeout=timeout)
    for name, problem in findings:
        print(f"FAIL  {name}: {problem}" if problem else f"ok    {name}")
    if any(finding.problem for finding in findings):
        raise Exit(1)
