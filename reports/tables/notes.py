"""The small print of a comparison's tables: notes on its rows and its corpus, and its signature."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from compsuite.reports.comparison import Comparison
from compsuite.reports.tables.marks import OWN_LENGTHS, training_differs
from compsuite.results.manifest import STORED_NOTE

_OWN_LENGTHS = (
    "Rows with lengths of their own meet only the mean. They are never the best, and are not tested against rows whose "
    f"lengths were given. {OWN_LENGTHS.advice}"
)


def all_notes(comparison: Comparison) -> list[str]:
    """The notes of a table that has its rows under headings."""
    notes = [*(row.note for row in comparison.rows.values() if row.note), *corpus_notes(comparison, {})]
    if comparison.own_lengths:
        notes.append(_OWN_LENGTHS)
    return list(dict.fromkeys(notes))


def row_notes(comparison: Comparison) -> list[str]:
    """The notes on rows that say more than their marks do."""
    notes = (row.note for row in comparison.rows.values() if row.note and row.note != STORED_NOTE)
    return list(dict.fromkeys(notes))


def corpus_notes(comparison: Comparison, labels: Mapping[str, str]) -> Iterator[str]:
    """The notes on the corpus and on the systems that were tuned on it, which `labels` may rename."""
    yield from comparison.record.notes
    for row in comparison.rows.values():
        if row.tuned_by:
            member = f"at {comparison.budget} is {row.name}, which " if row.alias else ""
            yield f"{labels.get(row.system, row.title)} {member}was chosen on dev, by {row.tuned_by}."


def signature(
    comparison: Comparison, metrics: Sequence[str], resampling: str = "", published: Iterable[str] = ()
) -> str:
    """The line that a reader needs to reproduce the figures. `published` has the other rows' training data."""
    record, manifest = comparison.record, comparison.run.manifest
    parts = [f"compsuite {manifest.version}", f"corpus {comparison.corpus} #{record.hash[:12]}"]
    if record.language != "en":
        parts.append(f"language {record.language}")
    parts.append(f"split {record.extent}")
    if record.skipped:
        parts.append(f"skipped {len(record.skipped)}")
    if training_differs([*map(comparison.trained_on, comparison.rows), *published]):
        parts.append("train differs by row")
    elif training := next((row.training for row in comparison.rows.values() if row.training.hash), None):
        size = f", {training.size} pairs" if training.size else ""
        parts.append(f"train {training.data} #{training.hash:.12}{size}")
    parts.append(f"budget {comparison.budget}")
    if metrics:
        parts.append(f"metrics {', '.join(metrics)}")
    records = {name: manifest.metrics[name] for name in metrics}
    parts += {f"ratings #{each.identity:.12}" for each in records.values() if each.kind == "rating"}
    for name, each in records.items():
        if each.kind == "model":
            parts.append(f"{name} by {each.parsers.get(record.language, each.identity)}")
    if any(name.startswith("rouge") for name in metrics):
        stemming = "stemmed" if record.language == "en" else "unstemmed"
        parts.append(f"ROUGE {stemming}, {record.rouge_tokens} tokens")
    return " | ".join(filter(None, [*parts, f"parser {record.parser or 'none'}", resampling]))
