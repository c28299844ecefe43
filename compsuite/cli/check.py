"""`compsuite check`."""

from typing import Annotated, Any

from typer import Argument, Exit, Option

from compsuite.cli.flags import with_settings


@with_settings("check")
def check(
    system: Annotated[
        str, Argument(metavar="NAME", help="The system, with any options, or the back end to try.")
    ],
    timeout: Annotated[float, Option(metavar="SECONDS", help="The time limit for each sentence.")] = 10,
    **settings: Any,
) -> None:
    """Look for faults in a system or a back end.

    A system is tried under every budget and on some awkward sentences, and a back end is compared with brute force
    on small problems. The exit code is 1 if a check fails.
    """
    from compsuite.api.check import check

    findings = check(system, timeout=timeout, **settings)
    for name, problem in findings:
        print(f"FAIL  {name}: {problem}" if problem else f"ok    {name}")
    if any(finding.problem for finding in findings):
        raise Exit(1)
