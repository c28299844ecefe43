"""`compsuite export`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import compsuite
from compsuite.cli.flags import Corpus, Plugins, ReferenceColumn, SkipBad, SourceColumn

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
