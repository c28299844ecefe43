"""`compsuite check`."""

from typing import Annotated, Any

from typer import Argument, Exit, Option

from compsuite.cli.flags import with_settings


@with_settings("check")
def check(
    system: Annotated[str, Argument(metavar="NAME", help="A system, with any options, or a back end.")],
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each sentence.")] = 10,
    **settings: Any,
) -> None:
    """Try a system or a back end against the interface and the budgets."""
    from compsuite.api.check import check

    findings = check(system, timeout=timeout, **settings)
    for name, problem in findings:
        print(f"FAIL  {name}: {problem}" if problem else f"ok    {name}")
    if any(finding.problem for finding in findings):
        raise Exit(1)
