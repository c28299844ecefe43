"""The test sentences' stored depths, tags and relations, which give the `deep` slice and errors with no parsing."""

from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.baselines.baseline_store import CorpusStore, checksums, read_store
from compsuite.matrix.data import Dataset


def take_stored_parse(dataset: Dataset, store: CorpusStore) -> None:
    """Give the test sentences their stored depths, tags and relations."""
    dataset.take_depths(store.depths, store.parser)
    dataset.examples = store.labelled(dataset.examples)


def use_stored_parse_if_current(dataset: Dataset) -> None:
    """Take the stored parse if it was made from the same sentences by the dataset's own parser."""
    if dataset.label in checksums() and dataset.parser.installed:
        store = read_store(dataset.label)
        if (store.parser, store.hash) == (
            dataset.parser.identity,
            digest_examples(dataset.split(dataset.scored)),
        ):
            take_stored_parse(dataset, store)
