"""What the manifest records of a dataset."""

from compsuite.corpora.hard import HardSet
from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.data.dataset import Dataset
from compsuite.metrics.rouge import token_kind
from compsuite.results.manifest import CorpusRecord, SkippedLine


def corpus_record(dataset: Dataset) -> CorpusRecord:
    """A corpus's entry in the manifest."""
    readings = dataset.training_dataset.readings.values()
    training_notes = [note for _, reading in readings if reading.skipped for note in reading.notes]
    abstractive = dataset.is_abstractive(dataset.scored)
    notes = [*dataset.corpus.notes(), *training_notes]
    if abstractive:
        notes.append("The references are any text, so there are no metrics of kept positions.")
    if fields := dataset.choices.fields:
        notes.append(f"Systems could read these columns too: {', '.join(fields)}.")
    if dataset.parsed_by:
        notes += dataset.parser.notes
    words = (word for example in dataset.examples for word in example.sentence.words)
    return CorpusRecord(
        split=dataset.scored,
        limited=dataset.limit is not None and dataset.limit < len(dataset.orders[0]),
        sentences=len(dataset.examples),
        hash=digest_examples(dataset.examples),
        train_corpus=dataset.training_dataset.label,
        parser=dataset.parsed_by or ("the corpus's own" if dataset.examples[0].sentence.parsed else None),
        stored_depths=dataset.stored_depths,
        rouge_tokens=token_kind(dataset.corpus.ascii_rouge, words),
        language=dataset.language,
        abstractive=abstractive,
        best_known=dataset.corpus.best_known() if isinstance(dataset.corpus, HardSet) else {},
        skipped=skipped_lines(dataset),
    ).noting(*notes, *dataset.notes)


def skipped_lines(dataset: Dataset) -> list[SkippedLine]:
    readings = dict([*dataset.readings.values(), *dataset.training_dataset.readings.values()])
    return [
        SkippedLine(file=str(path), line=row.line, id=row.id, reason=row.reason, detail=row.detail)
        for path, reading in readings.items()
        for row in reading.skipped
    ]
