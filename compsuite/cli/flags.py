"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from compsuite.systems.catalogue import DEFAULT_PARSER

RUNS = Path("runs")

System = Annotated[str, Argument(metavar="SYSTEM", help="NAME or NAME:key=value,key=value.")]
Corpus = Annotated[str, Option("--corpus", metavar="C", help="A corpus's name or path.")]
Plugins = Annotated[
    list[str] | None, Option("--plugin", metavar="FILE", help="A Python file to load. Repeatable.")
]
Device = Annotated[str | None, Option(metavar="D", help="For networks: auto, cpu, cuda or mps.")]
Parser = Annotated[
    str | None, Option(metavar="NAME|PATH", help=f"A spaCy pipeline, or none; {DEFAULT_PARSER} by default.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor store fitted models and outputs.")]
FitTimeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="How long loading or fitting may be silent; 4 hours by default."),
]
Split = Annotated[str | None, Option(metavar="dev|test", help="The sentences to score; test by default.")]
Limit = Annotated[int | None, Option(metavar="N", help="Take the first N sentences.")]
Repair = Annotated[
    bool, Option("--repair", help="Score an output that is not a deletion as the nearest one.")
]
SourceColumn = Annotated[
    str | None, Option(metavar="NAME", help="The corpus's column or key that has the sources.")
]
ReferenceColumn = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The corpus's column or key that has references. Repeatable."),
]
SkipBad = Annotated[
    bool, Option("--skip-bad", help="Leave out and count rows with a bad source or reference.")
]
TrainCorpus = Annotated[str | None, Option(metavar="C", help="Fit systems on this corpus instead.")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For each sentence; 60 by default.")]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", metavar="M", help="Show this metric, and compute it if it runs a model. Repeatable."),
]
