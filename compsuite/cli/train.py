"""`compsuite train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from compsuite.cli.flags import Corpus, with_settings


@with_settings("train")
def train(
    system: Annotated[
        str, Argument(metavar="SYSTEM", help="The system, as NAME or NAME:key=value,key=value.")
    ],
    corpus: Corpus,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to save the model in.")],
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed of the training.")] = 0,
    **settings: Any,
) -> None:
    """Train a system and save it, for use as SYSTEM:model=DIR."""
    from compsuite.api.train import train

    train(system, corpus, out, seed=seed, **settings)
    print(f"Saved. Use it as --system {system.partition(':')[0]}:model={out}")
