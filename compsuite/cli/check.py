"""`compsuite check`."""

from typing import Annotated

from typer import Exit, Option

import compsuite
from compsuite.cli.flags import Plugins, System


def check(
    system: System,
    plugin: Plugins = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each sentence.")] = 10,
) -> None:
    """Try a system against the interface and the budgets."""
    findings = compsuite.check(system, plugins=plugin or (), timeout=timeout)
    for name, problem in findings:
        print(f"FAIL  {name}: {problem}" if problem else f"ok    {name}")
    if any(finding.problem for finding in findings):
        raise Exit(1)
