"""What a command prints about the run that it made."""

import sys
from typing import TYPE_CHECKING

from typer import Exit

if TYPE_CHECKING:
    from compsuite.api.finished_run import Run

_FAILURES_TO_SHOW = 10


def show_run(result: "Run") -> None:
    """Print a run's tables and failures, and exit 1 if it has failures."""
    from compsuite.api.report import report

    print(report(result, slices=["all"]).rstrip("\n"), flush=True)
    if reused := result.manifest.outputs_from_cache:
        print(f"{reused:,} of {len(result.outputs):,} outputs came from the cache", file=sys.stderr)
    print(f"The run is in {result.folder}", file=sys.stderr)
    show_failures(result)
    if result.failed:
        raise Exit(1)


def show_failures(result: "Run") -> None:
    if result.tuning is not None and (failed := result.tuning["failed"].sum()):
        print(
            f"{failed} dev sentence(s) failed while tuning, and were scored as empty; see tuning.csv",
            file=sys.stderr,
        )
    failures = result.outputs[result.outputs["error"].notna()].groupby(["system", "error"], sort=False)["id"]
    for (system, error), ids in list(failures)[:_FAILURES_TO_SHOW]:
        print(
            f"{system} failed on {ids.nunique()} sentence(s), first on {ids.iloc[0]}: {error}",
            file=sys.stderr,
        )
    if result.failed:
        print(
            f"{result.failed} output(s) failed and were scored as empty; see {result.folder}/outputs.jsonl",
            file=sys.stderr,
        )
