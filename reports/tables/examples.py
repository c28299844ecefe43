"""Tables of a sentence, its references and what each system made of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from compsuite.core.compressor import FAILURES
from compsuite.reports.comparison import Comparison, first_seed
from compsuite.reports.options import Options
from compsuite.reports.tables import marks
from compsuite.reports.tables.columns import format_score, heading
from compsuite.reports.tables.notes import all_notes, signature
from compsuite.reports.tables.table import Cell, Column, Row, Table

_TEXT = Column("text", "text")


def example_tables(comparison: Comparison, options: Options) -> list[Table]:
    """A table for each of the first sentences of the first slice, so that nobody has picked them."""
    members = comparison.slices.get(options.slices[0] if options.slices else "all")
    if members is None or not options.examples:
        return []
    ids = list(members[: options.examples])
    metric = options.headline(comparison.run, comparison.corpus)
    label, legend = heading(comparison.run, metric)
    score = Column(metric, label, best=comparison.run.manifest.metrics[metric].best)
    outputs, scores = (
        first_seed(frame[frame["id"].isin(ids)]).set_index(["system", "id"])
        for frame in (comparison.outputs, comparison.scores)
    )
    tables = []
    for sentence in comparison.sentences[comparison.sentences["id"].isin(ids)].itertuples():
        rows = [Row(name, {_TEXT: Cell(text)}, "given") for name, text in _given(sentence).items()]
        for system in comparison.systems:
            value = scores.at[(system, sentence.id), metric]
            cells = {
                score: Cell(format_score(value, comparison.run, metric, comparison.corpus), value),
                _TEXT: Cell(_output(sentence.words, outputs.loc[system, sentence.id])),
            }
            rows.append(comparison.row(system, cells))
        name, title = f"sentence {sentence.id}", f"{comparison.title}: sentence {sentence.id}"
        rows, key = marks.with_training_letters(rows, comparison.trainings.values())
        tables.append(
            Table(name, comparison.corpus, comparison.budget, title, "", [score, _TEXT], rows, prose=_TEXT)
        )
    notes = [f"Outputs are those of each system's first seed. {legend}.", *key, *all_notes(comparison)]
    notes += marks.legends("".join(row.marks for row in rows))
    return [*tables[:-1], replace(tables[-1], notes=notes, signature=signature(comparison, [metric]))]


def _given(sentence: Any) -> dict[str, str]:
    texts = sentence.reference_texts
    names = ["reference"] if len(texts) == 1 else [f"reference {n + 1}" for n in range(len(texts))]
    return {"source": " ".join(sentence.words), **dict(zip(names, texts))}


def _output(words: Sequence[str], output: Any) -> str:
    if output["status"] in FAILURES:
        return f"({output['status']})"
    text = " ".join(compress(words, output["keep"])) if isinstance(output["keep"], list) else output["text"]
    return text or "(empty)"
