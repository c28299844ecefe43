"""The test sentences' stored depths, tags and relations, which give the `deep` slice and errors with no parsing."""

from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.baselines.shelf import Shelf, checksums, read_shelf
from compsuite.matrix.data import Dataset


def take_stored_parse(dataset: Dataset, shelf: Shelf) -> None:
    dataset.take_depths(shelf.depths, shelf.parser)
    dataset.examples = shelf.labelled(dataset.examples)


def spare_the_parser(dataset: Dataset) -> None:
    """Let a dataset take the stored parse, if its own parser made it from the same sentences."""
    if dataset.label in checksums() and dataset.parser.installed:
        shelf = read_shelf(dataset.label)
        if (shelf.parser, shelf.hash) == (
            dataset.parser.identity,
            digest_examples(dataset.split(dataset.scored)),
        ):
            take_stored_parse(dataset, shelf)
