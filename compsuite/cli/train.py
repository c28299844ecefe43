"""`compsuite train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import compsuite
from compsuite.cli.flags import (
    Corpus,
    Device,
    FitTimeout,
    NoCache,
    Parser,
    Plugins,
    ReferenceColumn,
    SkipBad,
    SourceColumn,
    System,
)


def train(
    system: System,
    corpus: Corpus,
    out: Annotated[Path, Option(metavar="DIR", help="The model's folder.")],
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed.")] = 0,
    device: Device = None,
    source_column: SourceColumn = None,
    reference_column: ReferenceColumn = None,
    skip_bad: SkipBad = False,
    parser: Parser = None,
    fit_timeout: FitTimeout = None,
    plugin: Plugins = None,
    no_cache: NoCache = False,
) -> None:
    """Fit a system and save it, for use as SYSTEM:model=DIR."""
    compsuite.train(
        system,
        corpus,
        out,
        seed=seed,
        device=device,
        source_column=source_column,
        reference_column=reference_column or None,
        skip_bad=skip_bad,
        parser=parser,
        fit_timeout=fit_timeout,
        plugins=plugin or (),
        cache=not no_cache,
    )
    print(f"Saved. Use it as --system {system.partition(':')[0]}:model={out}")
