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


def ratings(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    out: Folder,
    system: Annotated[
        list[str] | None, Option(metavar="S", help="A system to rate; by default, all. Repeatable.")
    ] = None,
    sample: Annotated[int, Option(metavar="N", help="How many sentences of each corpus to draw.")] = 100,
    raters: Annotated[int, Option(metavar="N", help="How many sheets to write.")] = 3,
    seed: Annotated[int, Option(metavar="N", help="It draws the sentences and the orders.")] = 0,
    corpus: Annotated[list[str] | None, Option(metavar="C", help="Only this corpus. Repeatable.")] = None,
    budget: Annotated[list[str] | None, Option(metavar="B", help="Only this budget. Repeatable.")] = None,
) -> None:
    """Write a blind sheet of outputs for each human rater, and the key to them."""
    from compsuite.api.export_ratings import export_ratings

    files = export_ratings(
        folders,
        out=out,
        systems=system,
        sample=sample,
        raters=raters,
        seed=seed,
        corpora=corpus,
        budgets=budget,
    )
    print(*files, sep="\n")
    print(f"Send each rater one sheet, and keep {files[-1]} to yourself.", file=sys.stderr)
