"""`compsuite score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import compsuite
from compsuite.cli.flags import (
    RUNS,
    Corpus,
    Device,
    Limit,
    Metrics,
    Parser,
    Plugins,
    ReferenceColumn,
    Repair,
    SkipBad,
    SourceColumn,
    Split,
)
from compsuite.cli.printout import show
from compsuite.systems.catalogue import DEFAULT_PARSER


def score(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Text lines, 0/1 masks, JSONL, CSV or TSV.")
    ],
    corpus: Corpus,
    runs: Annotated[bool, Option("--runs", help="Take NAME_0, NAME_1, ... as runs of one system.")] = False,
    budget: Annotated[str, Option(metavar="B", help="The budget that the outputs were made under.")] = "free",
    metric: Metrics = None,
    device: Device = None,
    split: Split = None,
    limit: Limit = None,
    output_column: Annotated[
        str | None, Option(metavar="NAME", help="The files' column or key that has the outputs.")
    ] = None,
    repair: Repair = False,
    source_column: SourceColumn = None,
    reference_column: ReferenceColumn = None,
    skip_bad: SkipBad = False,
    parser: Parser = None,
    plugin: Plugins = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/score by default.")
    ] = None,
) -> None:
    """Score outputs made elsewhere. A file's stem names its system."""
    parser, out = parser or DEFAULT_PARSER, out or RUNS / ("score-dev" if split == "dev" else "score")
    show(
        compsuite.score(
            corpus,
            files,
            runs=runs,
            budget=budget,
            metrics=metric or (),
            device=device,
            split=split or "test",
            limit=limit,
            output_column=output_column,
            repair=repair,
            source_column=source_column,
            reference_column=reference_column or None,
            skip_bad=skip_bad,
            parser=parser,
            plugins=plugin or (),
            out=out,
        )
    )
