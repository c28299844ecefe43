"""What a report was asked to show, checked against its runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.comparison import RATING
from compsuite.reports.statistics import SEED
from compsuite.reports.tables.columns import default_metrics, default_table, defined_on
from compsuite.results.run import Results
from compsuite.results.summary import slices

RESAMPLES = 10_000
MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_DRAWS = 2_000_000_000
"""The limit on resamples times sentences."""
MAX_EXAMPLES = 1_000
TOP, MAX_TOP = 12, 1_000
ERROR_CLASSES = {"tag": "tags", "relation": "relations"}
"""What --errors may group words by, each with its column among a run's sentences."""


@dataclass(frozen=True)
class Options:
    """A report's options. Empty `metrics` or `slices` mean each corpus's default."""

    metrics: Sequence[str] = ()
    slices: Sequence[str] = ()
    baseline: str | None = None
    intervals: bool = False
    resamples: int = RESAMPLES
    examples: int = 0
    digits: int | None = None
    errors: str | None = None
    top: int | None = None
    """The number of classes in a table of errors."""

    @property
    def resampling(self) -> str:
        """How the intervals of means were drawn, for a signature."""
        return f"{self.resamples} resamples, seed {SEED}" if self.intervals else ""

    def metrics_for(self, run: Results, corpus: str) -> Sequence[str]:
        ratings = [name for name, record in run.manifest.metrics.items() if record.kind == "rating"]
        rated = [name for name in ratings if run.scores[name][run.scores["corpus"] == corpus].notna().any()]
        return defined_on(run, corpus, self.metrics) or [*default_metrics(run, corpus), *rated]

    def headline(self, run: Results, corpus: str) -> str:
        """The one metric of plots and examples: the first asked for that measures the quality of every output."""
        named = defined_on(run, corpus, self.metrics)
        wanted = [n for n in named if n not in ("rate", "seconds") and not n.startswith(RATING)]
        return wanted[0] if wanted else default_table(run, corpus).headline

    def check(self, run: Results) -> None:
        members, records = slices(run.sentences), run.manifest.metrics
        is_rated = any(record.kind == "rating" for record in records.values())
        for name in self.metrics:
            if name.startswith(RATING) and not is_rated:
                raise CompsuiteError(f"{name} comes from people; give --ratings their sheets")
            if name not in records:
                raise unknown("metric", name, records)
        for name in self.slices:
            if name not in members:
                raise unknown("slice", name, members)
        if self.errors is not None and self.errors not in ERROR_CLASSES:
            raise unknown("class for --errors", self.errors, ERROR_CLASSES)
        if self.top is not None:
            check_count("--top", self.top, 1, MAX_TOP)
            if self.errors is None:
                raise CompsuiteError("--top is the number of rows in a table of errors; give --errors too")
        if self.slices and not any(len(members[name]) for name in self.slices):
            raise CompsuiteError(f"no sentence is in the slice {' or '.join(self.slices)}; use --slice all")
        check_count("--examples", self.examples, 0, MAX_EXAMPLES)
        check_count("--resamples", self.resamples, MIN_RESAMPLES, MAX_RESAMPLES)
        most = int(run.sentences["corpus"].value_counts().max())
        if self.intervals and most * self.resamples > MAX_DRAWS:
            raise CompsuiteError(
                f"{self.resamples:,} resamples of {most:,} sentences are too many; "
                f"give --resamples {MAX_DRAWS // most} or fewer"
            )


def check_count(flag: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise CompsuiteError(f"{flag} cannot be {value!r}; give a whole number from {least} to {most:,}")
