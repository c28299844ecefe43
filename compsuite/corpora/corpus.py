"""The interface that every corpus implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from compsuite.core.display import DefaultTable
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import ENGLISH, Document, Example, Mask, Sentence
from compsuite.tokens.alignment import align


class Corpus(ABC):
    """Examples in three splits. Only `test` is required; a split is read only when a run needs it."""

    language: str = ENGLISH
    """spaCy's code for it. --language may change it for a corpus that leaves it at English."""
    ascii_rouge: bool = False
    """True for the published English protocols, where ROUGE sees only a-z and 0-9."""
    trains_on: str | None = None
    """The corpus that systems learn from for this one, unless --train-corpus names another."""
    overlaps: Sequence[str] = ()
    """Corpora whose training data holds this one's test sentences. Learning from them is refused."""

    # Only those of a built-in corpus are read: its papers' table, and the budget that `baselines` shows.
    default_table: DefaultTable | None = None
    default_budget: str = "gold"

    @abstractmethod
    def test(self) -> Sequence[Example]:
        """The sentences that systems are scored on."""

    def train(self) -> Sequence[Example]:
        """The examples that systems learn from."""
        return ()

    def dev(self) -> Sequence[Example]:
        """The examples that settings are tuned on."""
        return ()

    def text(self) -> Sequence[Sequence[str]]:
        """Tokenised sentences beyond the training split, for language models."""
        return ()

    def notes(self) -> Sequence[str]:
        """What a reader of this corpus's tables must know. It is asked after the splits are read."""
        return ()


class SplitCorpus(Corpus):
    """A corpus whose splits are all read in one way."""

    @abstractmethod
    def read(self, split: str) -> Sequence[Example]:
        """The examples of "train", "dev" or "test"."""

    def train(self) -> Sequence[Example]:
        return self.read("train")

    def dev(self) -> Sequence[Example]:
        return self.read("dev")

    def test(self) -> Sequence[Example]:
        return self.read("test")


def parse_bits(bits: str) -> Mask:
    """The mask that a text such as "0110" spells."""
    return tuple(bit == "1" for bit in bits)


def words_and_spaces(runs: Iterable[Sequence[str]]) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    """A sentence's `words` and `spaces`, from the tokens of each run of text between two spaces."""
    words, spaces = zip(*((word, n == len(run)) for run in runs for n, word in enumerate(run, 1)))
    return words, spaces


def tokenised_example(
    id: str, source: str, references: Sequence[str], document: Document | None = None
) -> Example:
    """An example from texts whose tokens are parted by spaces."""
    words = tuple(source.split())
    masks = [align(words, reference.split()) for reference in references]
    if None in masks:
        raise CompsuiteError(f"a reference of sentence {id} is not a deletion of its source; correct it")
    return Example(id, Sentence(words, document=document), tuple(mask for mask in masks if mask))
