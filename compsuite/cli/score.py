"""`compsuite score`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from compsuite.cli.flags import RUNS, Corpus, with_settings
from compsuite.cli.printout import show_run


@with_settings("score")
def score(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="The outputs, as lines of text, 0/1 masks, JSONL, CSV or TSV."),
    ],
    corpus: Corpus,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. The default is runs/score.")
    ] = None,
    **settings: Any,
) -> None:
    """Score outputs that another program made.

    Each file holds one system's outputs, and the system is named after the file. If the folder already holds a run
    of the same sentences, the systems are added to it.
    """
    from compsuite.api.score import score

    out = out or RUNS / ("score-dev" if settings.get("split") == "dev" else "score")
    show_run(score(corpus, files, out=out, **settings))
