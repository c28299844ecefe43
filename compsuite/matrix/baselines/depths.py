"""The stored depths of the test sentences' trees, which give the `deep` slice with no parsing."""

from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.baselines.shelf import checksums, read_shelf
from compsuite.matrix.data import Dataset


def spare_the_parser(dataset: Dataset) -> None:
    """Let a dataset take the stored depths, if its own parser made them from the same sentences."""
    if dataset.label in checksums() and dataset.parser.installed:
        shelf = read_shelf(dataset.label)
        if (shelf.parser, shelf.hash) == (
            dataset.parser.identity,
            digest_examples(dataset.split(dataset.scored)),
        ):
            dataset.take_depths(shelf.depths, shelf.parser)
