"""What a report was asked to show, checked against its runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.reports.tables.layouts import default_metrics, layout
from compsuite.results.run import Results
from compsuite.results.summary import slices

RESAMPLES = 10_000
MIN_RESAMPLES, MAX_RESAMPLES = 100, 100_000
MAX_DRAWS = 2_000_000_000
"""Resamples times sentences."""
MAX_EXAMPLES = 1_000


@dataclass(frozen=True)
class Options:
    """Empty `metrics` or `slices` mean each corpus's default."""

    metrics: Sequence[str] = ()
    slices: Sequence[str] = ()
    baseline: str | None = None
    intervals: bool = False
    resamples: int = RESAMPLES
    examples: int = 0
    digits: int | None = None

    def metrics_for(self, run: Results, corpus: str) -> Sequence[str]:
        return self.metrics or default_metrics(run, corpus)

    def headline(self, run: Results, corpus: str) -> str:
        """The one metric of plots and examples: the first asked for that measures quality."""
        wanted = [name for name in self.metrics if name not in ("rate", "seconds")]
        return wanted[0] if wanted else layout(corpus).headline

    def check(self, run: Results) -> None:
        members = slices(run.sentences)
        for kind, names, known in [
            ("metric", self.metrics, run.manifest.metrics),
            ("slice", self.slices, members),
        ]:
            for name in names:
                if name not in known:
                    raise unknown(kind, name, known)
        if self.slices and not any(len(members[name]) for name in self.slices):
            raise CompsuiteError(f"no sentence is in the slice {' or '.join(self.slices)}; use --slice all")
        _check_count("--examples", self.examples, 0, MAX_EXAMPLES)
        _check_count("--resamples", self.resamples, MIN_RESAMPLES, MAX_RESAMPLES)
        most = int(run.sentences["corpus"].value_counts().max())
        if (self.intervals or self.baseline is not None) and most * self.resamples > MAX_DRAWS:
            raise CompsuiteError(
                f"{self.resamples:,} resamples of {most:,} sentences are too many; "
                f"give --resamples {MAX_DRAWS // most} or fewer"
            )


def _check_count(flag: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise CompsuiteError(f"{flag} cannot be {value!r}; give a whole number from {least} to {most:,}")
