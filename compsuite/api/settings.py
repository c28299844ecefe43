"""The commands' settings, beside those in `Experiment`. Each field gives a keyword, a flag and its reference.

This file imports nothing heavy, so that `--help` is quick.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, Field, dataclass, fields
from typing import Any, TypeVar

from compsuite.core.files import StrPath
from compsuite.matrix.experiment import setting
from compsuite.systems.catalogue import DEFAULT_FOR_TEXT

T = TypeVar("T")
Names = Sequence[str] | str


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    part: str | None = setting(None, "--part NAME", "The part to run, of an experiment file that has parts.")
    without: Names = setting((), "--without S", "Leave this system out of the experiment.")
    scheduler: str | None = setting(None, "--scheduler ADDRESS", "Run on the Dask cluster at this address.")


@dataclass(frozen=True, kw_only=True)
class ScoreSettings:
    runs: bool = setting(False, "--runs", "Take NAME_0, NAME_1, ... as runs of one system.")
    budget: str = setting("free", "--budget B", "The budget that the outputs were made under.")
    output_column: str | None = setting(
        None, "--output-column NAME", "The files' column or key that has the outputs."
    )
    trained_on: str | None = setting(
        None, "--trained-on TEXT", "What the systems learned from, such as google, or none."
    )


@dataclass(frozen=True)
class CompressSettings:
    budget: str = setting(
        "free",
        "--budget B",
        "The limit for each line: free, rate=R, tokens=N, words=N or chars=N. "
        "For subtitles, cps=N allows N characters for each second of a cue.",
    )
    system: str = setting(DEFAULT_FOR_TEXT, "--system S", "The system, as NAME or NAME:key=value,key=value.")
    keep: Names = setting((), "--keep WORD", "A word or phrase that must stay.")
    _: KW_ONLY
    guards: str = setting(
        "full",
        "--guards full|basic",
        "Guards keep the words that the meaning depends on. The basic ones cover only negations, numbers and marks.",
    )
    strict: bool = setting(False, "--strict", "Fail a line rather than let any guard give way to the limit.")
    force: bool = setting(False, "--force", "Meet the limit even if the meaning changes.")
    whole: bool = setting(False, "--whole", "Apply the limit to the whole input, and not to each line.")
    tidy: bool = setting(False, "--tidy", "Capitalise a new first word, and correct a and an.")
    paragraphs: bool = setting(False, "--paragraphs", "Join hard-wrapped lines, and shorten each paragraph.")
    format: str | None = setting(
        None, "--format text|srt|vtt", "The input's format. By default it is recognised."
    )
    parser: str | None = setting(
        None,
        "--parser NAME|PATH",
        "A spaCy pipeline, if the system needs one. The default is en_core_web_sm.",
    )
    plugins: Sequence[StrPath] = setting(
        (), "--plugin FILE", "A Python file that registers your own systems."
    )


@dataclass(frozen=True, kw_only=True)
class ReportSettings:
    format: str = setting(
        "text", "--format F", "The format: text, csv, latex, markdown, html-table, html, plots or bibtex."
    )
    layout: StrPath | None = setting(
        None,
        "--layout FILE",
        "Make one table for a paper, from a TOML file or the built-in layout matsumoto or kamigaito. "
        "With no runs, it shows the stored baselines.",
    )
    systems: Names = setting((), "--system S", "Show only the systems named, in the order given.")
    metrics: Names = setting((), "--metric M", "Show this metric, in place of the default ones.")
    slices: Names = setting((), "--slice NAME", "Show only these sentences: all, deep or long.")
    budgets: Names = setting((), "--budget B", "Show only this budget.")
    baseline: str | None = setting(None, "--baseline S", "Test every system against this one.")
    shared_sentences: bool = setting(
        False, "--shared-sentences", "Let a run with --limit cut a layout's other rows to its sentences."
    )
    intervals: bool = setting(False, "--intervals", "Add 95% confidence intervals.")
    resamples: int | None = setting(
        None, "--resamples N", "The resamples for intervals. The default is 10,000."
    )
    examples: int = setting(0, "--examples N", "Add each system's output for N sentences.")
    errors: str | None = setting(
        None,
        "--errors tag|relation",
        "Add a table of wrongly dropped and kept words, by their tag or relation.",
    )
    top: int | None = setting(None, "--top N", "The number of rows in that table. The default is 12.")
    ratings: StrPath | None = setting(
        None,
        "--ratings PATH",
        "Add human ratings as the metrics rating:NAME, from a folder of filled sheets or a CSV.",
    )
    out: StrPath | None = setting(None, "--out PATH", "Write to this file, or for plots to this folder.")


@dataclass(frozen=True, kw_only=True)
class RatingSettings:
    systems: Names = setting((), "--system S", "A system to rate. By default, all are.")
    sample: int = setting(100, "--sample N", "How many sentences of each corpus to draw.")
    raters: int = setting(3, "--raters N", "How many sheets to write.")
    seed: int = setting(0, "--seed N", "The seed for drawing and shuffling.")
    corpora: Names = setting((), "--corpus C", "Rate only this corpus.")
    budgets: Names = setting((), "--budget B", "Rate only this budget.")


_BY_COMMAND: dict[str, Any] = {
    "run": RunSettings,
    "score": ScoreSettings,
    "compress": CompressSettings,
    "report": ReportSettings,
    "export-ratings": RatingSettings,
}


def own_settings(command: str) -> tuple[Field, ...]:
    return fields(_BY_COMMAND[command]) if command in _BY_COMMAND else ()


def take(kind: type[T], settings: dict[str, Any]) -> T:
    """Take one class's settings out of a function's `**settings`, which leaves those of the experiment."""
    return kind(**{name: settings.pop(name) for name in kind.__annotations__ if name in settings})
