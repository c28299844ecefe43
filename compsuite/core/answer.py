"""What a run records of one system on one sentence."""

from __future__ import annotations

from typing import NamedTuple

from compsuite.core.compressor import FAILURES, SolverFacts
from compsuite.core.sentence import Output, Sentence


class Answer(NamedTuple):
    """An output, and how it was found. The fields that it shares with `Compression` mean the same."""

    output: Output
    status: str = "heuristic"
    relaxed: bool = False
    objective: float | None = None
    seconds: float | None = None
    error: str | None = None
    facts: SolverFacts = SolverFacts()
    attention: list[list[float]] | None = None

    @classmethod
    def failure(
        cls, sentence: Sentence, error: str, seconds: float | None = None, status: str = "error"
    ) -> Answer:
        """The answer for a sentence that failed. Its output is empty, and is scored so."""
        return cls(sentence.output((False,) * len(sentence)), status, seconds=seconds, error=error)

    @property
    def failed(self) -> bool:
        return self.status in FAILURES
