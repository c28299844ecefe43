"""`compsuite export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, Typer

import compsuite
from compsuite.cli.flags import (
    Corpus,
    Limit,
    Parser,
    Plugins,
    ReferenceColumn,
    SkipBad,
    SourceColumn,
    Split,
    Timeout,
    TrainCorpus,
)

app = Typer(help="Write files for other programs.", rich_markup_mode=None)


@app.command("corpus")
def export_corpus(
    corpus: Corpus,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    split: Annotated[str, Option(metavar="S", help="train, dev or test.")] = "test",
    source_column: SourceColumn = None,
    reference_column: ReferenceColumn = None,
    skip_bad: SkipBad = False,
    plugin: Plugins = None,
) -> None:
    """Write a corpus's sources, references and lengths, a sentence to a line, and all as JSONL."""
    print(
        *compsuite.export_corpus(
            corpus,
            out,
            split,
            source_column=source_column,
            reference_column=reference_column or None,
            skip_bad=skip_bad,
            plugins=plugin or (),
        ),
        sep="\n",
    )


@app.command("problems")
def export_problems(
    system: Annotated[str, Option(metavar="S", help="An ILP method: NAME or NAME:key=value,...")],
    corpus: Corpus,
    budget: Annotated[str, Option(metavar="B", help="The budget, such as gold or rate=0.5.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")],
    format: Annotated[str, Option(metavar="mps|lp", help="The files' format.")] = "mps",
    limit: Limit = None,
    split: Split = None,
    train_corpus: TrainCorpus = None,
    timeout: Timeout = None,
    parser: Parser = None,
    plugin: Plugins = None,
) -> None:
    """Write each sentence's problem for another solver, and index.csv with the objectives."""
    index = compsuite.export_problems(
        system,
        corpus,
        budget,
        out,
        format=format,
        limit=limit,
        split=split or "test",
        train_corpus=train_corpus,
        timeout=timeout,
        parser=parser,
        plugins=plugin or (),
    )
    print(f"{index['file'].count():,} problem(s) are in {out}, and listed in {out / 'index.csv'}")
    failures = index.dropna(subset="error")
    if len(failures):
        first = failures.iloc[0]
        print(
            f"{len(failures):,} sentence(s) have no file, first {first['id']}: {first['error']}",
            file=sys.stderr,
        )
        raise Exit(1)
