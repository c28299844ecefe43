"""`compsuite export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from compsuite.cli.flags import Corpus, with_settings

Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]


@with_settings("export-corpus")
def corpus(
    corpus: Corpus,
    out: Folder,
    split: Annotated[str, Option(metavar="S", help="train, dev or test.")] = "test",
    **settings: Any,
) -> None:
    """Write a corpus's sources, references and lengths, a sentence to a line, and all as JSONL."""
    from compsuite.api.export_corpus import export_corpus

    print(*export_corpus(corpus, out, split, **settings), sep="\n")


@with_settings("export-problems")
def problems(
    system: Annotated[str, Option(metavar="S", help="An ILP method: NAME or NAME:key=value,...")],
    corpus: Corpus,
    budget: Annotated[str, Option(metavar="B", help="The budget, such as gold or rate=0.5.")],
    out: Folder,
    format: Annotated[str, Option(metavar="mps|lp", help="The files' format.")] = "mps",
    **settings: Any,
) -> None:
    """Write each sentence's problem for another solver, and index.csv with the objectives."""
    from compsuite.api.export_problems import export_problems

    index = export_problems(system, corpus, budget, out, format=format, **settings)
    print(f"{index['file'].count():,} problem(s) are in {out}, and listed in {out / 'index.csv'}")
    if len(failures := index.dropna(subset="error")):
        first = failures.iloc[0]
        print(
            f"{len(failures):,} sentence(s) have no file, first {first['id']}: {first['error']}",
            file=sys.stderr,
        )
        raise Exit(1)
