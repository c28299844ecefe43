"""`compsuite export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from compsuite.cli.flags import Corpus, with_settings

Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]


@with_settings("export-corpus")
def corpus(
    corpus: Corpus,
    out: Folder,
    split: Annotated[str, Option(metavar="S", help="The split to write: train, dev or test.")] = "test",
    budget: Annotated[str, Option(metavar="B", help="The budget whose lengths to write.")] = "gold",
    **settings: Any,
) -> None:
    """Write a corpus for another program to read.

    The sources, the references and the lengths each get a file with a line for each sentence, and one JSONL file
    holds them all.
    """
    from compsuite.api.export_corpus import export_corpus

    print(*export_corpus(corpus, out, split, budget=budget, **settings), sep="\n")


@with_settings("export-problems")
def problems(
    system: Annotated[str, Option(metavar="S", help="An ILP method, as NAME or NAME:key=value,key=value.")],
    corpus: Corpus,
    budget: Annotated[str, Option(metavar="B", help="The budget, such as gold or rate=0.5.")],
    out: Folder,
    format: Annotated[str, Option(metavar="mps|lp", help="The files' format.")] = "mps",
    **settings: Any,
) -> None:
    """Write an ILP method's problems for another solver.

    Each sentence gets a file, which minimises the negated objective. index.csv lists the files and their optima.
    """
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


@with_settings("export-ratings")
def ratings(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="The run folders that hold the outputs.")],
    out: Folder,
    **settings: Any,
) -> None:
    """Write sheets of outputs for people to rate.

    Each rater gets a sheet that does not name the systems, and a key file says whose each output is. Give the filled
    sheets to `compsuite report --ratings`.
    """
    from compsuite.api.export_ratings import export_ratings

    files = export_ratings(folders, out=out, **settings)
    print(*files, sep="\n")
    print(f"Send each rater one sheet, and keep {files[-1]} to yourself.", file=sys.stderr)
