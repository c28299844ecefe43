"""Cross-validation: a corpus that has only test sentences, as several that each train on some and score the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from compsuite.core.answer import Answer
from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example
from compsuite.matrix.data.dataset import Dataset
from compsuite.results.run import RowSeed

_ONE_DEV_IN = 10


class Fold(Dataset):
    """One fold's splits of a corpus. `places` has, for each split, where its sentences are in the whole."""

    def __init__(self, whole: Dataset, label: str, places: Mapping[str, Sequence[int]]) -> None:
        super().__init__(whole, whole.parser, choices=whole.choices)
        self.label, self.notes = label, whole.notes
        self.whole, self.places = whole, places

    def split(
        self, name: str, *, parsed: bool = False, places: tuple[int, ...] | None = None
    ) -> list[Example]:
        examples = self.whole.split("test", parsed=parsed)
        own = [examples[place] for place in self.places[name]]
        return own if places is None else [own[place] for place in places]

    def limits(self, budget: str, column: str | None = None) -> list[Budget]:
        """Its sentences' limits in the whole corpus, since a mean budget holds over all of that."""
        limits = self.whole.limits(budget, column)
        return [limits[place] for place in self.places["test"]]


def make_folds(whole: Dataset, count: int) -> list[Fold]:
    """Divide a corpus into folds, keeping related sentences together.

    The largest groups are dealt first, each to the smallest fold. A tenth of the other folds' groups are dev.
    """
    if whole.split("train") or whole.split("dev"):
        raise CompsuiteError(f"{whole.label} has its own splits; leave out --folds, or give one file")
    whole.training_dataset, groups = whole, _groups(whole.split("test"))
    if len(groups) < count:
        raise CompsuiteError(
            f"{whole.label} has {len(groups)} separate document(s) or source(s); give --folds at most that"
        )
    tests: list[set[int]] = [set() for _ in range(count)]
    for group in sorted(groups, key=len, reverse=True):
        min(tests, key=len).update(group)
    folds = []
    for number, test in enumerate(tests, 1):
        rest = [group for group in groups if not group <= test]
        dev = set(chain(*rest[1::_ONE_DEV_IN]))
        train = set(chain(*rest)) - dev
        places = {"train": sorted(train), "dev": sorted(dev), "test": sorted(test)}
        folds.append(Fold(whole, f"{whole.label} (fold {number})", places))
        # Tables name the training data by this label.
        folds[-1].training_dataset = Fold(whole, f"{whole.label} ({count} folds)", places)
    whole.notes.append(
        f"Systems that learn are cross-validated in {count} folds, and see no sentence's own fold."
    )
    return folds


def joined_answers(
    answers: Mapping[RowSeed, list[Answer]], folds: Iterable[Fold]
) -> dict[RowSeed, list[Answer]]:
    """The folds' answers as those of their whole corpora, in the order of the sentences."""
    by_label, placed = {fold.label: fold for fold in folds}, defaultdict[RowSeed, dict[int, Answer]](dict)
    for cell, own in answers.items():
        fold = by_label[cell.corpus]
        placed[cell._replace(corpus=fold.whole.label)].update(zip(fold.places["test"], own, strict=True))
    return {cell: [own[place] for place in sorted(own)] for cell, own in placed.items()}


def _groups(examples: Sequence[Example]) -> list[set[int]]:
    """The places of sentences that are linked by a document, or by a source that differs only in case and spacing."""
    from networkx.utils import UnionFind

    linked, first = UnionFind(range(len(examples))), dict[tuple[str, str], int]()
    for place, sentence in enumerate(example.sentence for example in examples):
        linked.union(place, first.setdefault(("source", "".join(sentence.words).casefold()), place))
        if sentence.document:
            linked.union(place, first.setdefault(("document", sentence.document.id), place))
    return sorted(linked.to_sets(), key=min)
