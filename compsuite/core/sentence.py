"""Sentences, their documents, and examples that pair a sentence with reference compressions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, pairwise
from statistics import fmean, median_low
from typing import TYPE_CHECKING, Any, NamedTuple

from compsuite.core.errors import CompsuiteError

if TYPE_CHECKING:
    import networkx as nx

Mask = tuple[bool, ...]
ROOT = -1
ENGLISH = "en"
MAX_TOKENS = 500
MAX_CHARS = 40 * MAX_TOKENS
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]"
)
"""A character of a script that is written without spaces: Thai, Lao, Myanmar, Khmer, Chinese or Japanese."""
_OPENING_MARKS = frozenset("([{“‘«¿¡")


class Output(NamedTuple):
    """A system's output or a reference: its words, its mask if it is a deletion, and its text if it came as text."""

    words: tuple[str, ...]
    keep: Mask | None = None
    text: str | None = None


@dataclass(frozen=True)
class Document:
    """The text around a sentence: the words of each of its source sentences."""

    id: str
    sentences: tuple[tuple[str, ...], ...]

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each lower-cased word occurs."""
        return Counter(word.lower() for words in self.sentences for word in words)


class Fields(dict[str, Any]):
    """A sentence's values in the columns that were asked for."""

    def __missing__(self, name: str) -> Any:
        raise KeyError(f"the sentence has no field {name}; ask for the corpus's column with --field {name}")


@dataclass(frozen=True)
class Sentence:
    """A tokenised sentence. The four parse fields are empty until it is parsed.

    `spaces[i]` says whether a space follows word i. `tags` are Penn tags in English and universal ones
    otherwise, `heads` are 0-based positions with -1 for the root, `deps` are relation labels, and
    `entities` are entity types, with "" outside an entity. Each of the `contractions`, such as (4, 6, "im"),
    is how `words[4:6]` are printed if all are kept. `tokeniser` is the spaCy pipeline that cut the words from raw text.
    `fields` has the corpus's other columns that were asked for with --field, by name.
    """

    words: tuple[str, ...]
    spaces: tuple[bool, ...] = ()
    tags: tuple[str, ...] = ()
    heads: tuple[int, ...] = ()
    deps: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    document: Document | None = None
    language: str = field(default=ENGLISH, kw_only=True)
    contractions: tuple[tuple[int, int, str], ...] = field(default=(), kw_only=True)
    tokeniser: str | None = field(default=None, kw_only=True)
    fields: Mapping[str, Any] = field(default_factory=Fields, kw_only=True, hash=False)

    def __post_init__(self) -> None:
        if isinstance(self.words, str):
            raise CompsuiteError("a Sentence takes a list of words: pass text.split(), not the text")
        n = len(self.words)
        if not 0 < n <= MAX_TOKENS:
            raise CompsuiteError(f"a sentence must have 1 to {MAX_TOKENS} tokens, and this one has {n}")
        defaults = {"spaces": (True,) * n, "entities": ("",) * len(self.heads)}
        for name in ("words", "spaces", "tags", "heads", "deps", "entities"):
            values = tuple(getattr(self, name)) or defaults.get(name, ())
            if values and len(values) != n:
                raise CompsuiteError(f"a sentence of {n} words has {len(values)} {name}; give one a word")
            object.__setattr__(self, name, values)

    def __len__(self) -> int:
        return len(self.words)

    @property
    def parsed(self) -> bool:
        return bool(self.heads and self.tags and self.deps)

    @property
    def tree(self) -> nx.DiGraph:
        """The dependency tree: an edge from each head to its dependent, under the node -1.

        Each call builds a new graph, because keeping one for every sentence would dwarf the corpus.
        """
        import networkx as nx

        if not self.heads:
            raise CompsuiteError("this sentence is not parsed; declare needs = {'parse'} on the system")
        tree = nx.DiGraph()
        tree.add_edges_from((head, token) for token, head in enumerate(self.heads))
        return tree

    @cached_property
    def depths(self) -> tuple[int, ...]:
        """Each token's depth in the tree, with the root word at 1."""
        depths = tree_depths(self.heads)
        if not depths:
            raise CompsuiteError(
                f"the heads {self.heads} are not a tree; give 0-based positions, and -1 for the root"
            )
        return depths

    @cached_property
    def spaced(self) -> bool:
        """Whether it is printed with a space between every two words."""
        return all(self.spaces[:-1]) and not self.contractions

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """Each token's characters, and one for a space that may be printed before it. See `Budget.max_width`."""
        widths = [
            len(word) + (self.spaced or self._is_parted(0, token)) for token, word in enumerate(self.words)
        ]
        for start, end, form in self.contractions:
            widths[end - 1] += max(0, len(form) - len(self.words[start]) - sum(widths[start + 1 : end]))
        return tuple(widths)

    def kept(self, keep: Sequence[bool]) -> tuple[str, ...]:
        """The words that a mask keeps."""
        return tuple(compress(self.words, keep))

    def output(self, keep: Sequence[bool]) -> Output:
        """The deletion that a mask stands for."""
        return Output(self.kept(keep), tuple(keep))

    def printed(self, output: Output) -> str:
        if output.keep is not None:
            return self.text(output.keep)
        return output.text if output.text and not self.spaced else " ".join(output.words)

    def text(self, keep: Sequence[bool] | None = None) -> str:
        """The printed form of the kept words, or of the whole sentence."""
        if self.spaced:
            return " ".join(self.words if keep is None else self.kept(keep))
        kept = list(range(len(self)) if keep is None else compress(range(len(self)), keep))
        forms = {token: self.words[token] for token in kept}
        gaps = {right: " " for left, right in pairwise(kept) if self._has_space(left, right)}
        for start, end, form in self.contractions:
            if all(token in forms for token in range(start, end)):
                forms[start] = form
                for token in range(start + 1, end):
                    del forms[token]
        return "".join(gaps.get(token, "") + form for token, form in forms.items())

    def _has_space(self, left: int, right: int) -> bool:
        """Whether a space parts two tokens that are neighbours in the output."""
        return self._is_parted(left, right) and (self.spaces[left] or self.words[left] not in _OPENING_MARKS)

    def _is_parted(self, left: int, right: int) -> bool:
        """Whether there is a space between two tokens, and the second does not lean on whatever precedes it."""
        joint = self.words[right - 1][-1:] + self.words[right][:1]
        leans = not self.spaces[right - 1] and (not joint[-1:].isalnum() or UNSPACED.search(joint))
        return not leans and any(self.spaces[left:right])


def tree_depths(heads: Sequence[int]) -> tuple[int, ...]:
    """Each token's depth in the tree. There are none if a head is out of range, or in a cycle."""
    n = len(heads)
    if not n or min(heads) < ROOT or max(heads) >= n:
        return ()
    depths = [0] * (n + 1)  # the last is the root's, and 0 elsewhere means not yet known
    for token, above in enumerate(heads):
        steps = 1
        while above != ROOT and not depths[above]:
            above, steps = heads[above], steps + 1
            if steps > n:
                return ()
        depths[token] = depths[above] + steps
    return tuple(depths[:n])


class SentenceSize(NamedTuple):
    """The token counts of a sentence and of its references, which are all that a budget's lengths depend on."""

    tokens: int
    references: Sequence[int] = ()

    @property
    def reference_length(self) -> int:
        return median_low(self.references)

    @property
    def gold_length(self) -> int:
        return min(self.reference_length, self.tokens)

    @property
    def gold_rate(self) -> float:
        return fmean([min(count, self.tokens) for count in self.references]) / self.tokens


@dataclass(frozen=True)
class Example:
    """A sentence and its reference compressions, each a keep-mask.

    References that are any text are in `written`, and each mask is then the nearest deletion to one.
    """

    id: str
    sentence: Sentence
    references: tuple[Mask, ...]
    written: tuple[Output, ...] = ()

    def __post_init__(self) -> None:
        masks = tuple(tuple(map(bool, mask)) for mask in self.references)
        if not masks or any(len(mask) != len(self.sentence) for mask in masks):
            raise CompsuiteError(f"example {self.id!r} needs reference masks with one value for each word")
        object.__setattr__(self, "references", masks)
        object.__setattr__(self, "id", str(self.id))

    @cached_property
    def targets(self) -> tuple[Output, ...]:
        """The references, as outputs are scored against them."""
        return self.written or tuple(map(self.sentence.output, self.references))

    def printed(self, output: Output) -> str:
        """An output's text. If the references are `written`, an output that came as text is left as it is."""
        return output.text if self.written and output.text else self.sentence.printed(output)

    @cached_property
    def printed_targets(self) -> tuple[str, ...]:
        return tuple(map(self.printed, self.targets))

    @property
    def size(self) -> SentenceSize:
        counts = [len(each.words) for each in self.written] or list(map(sum, self.references))
        return SentenceSize(len(self.sentence), counts)

    @property
    def gold_length(self) -> int:
        """The reference's token count, at most the source's. With several references, the lower median."""
        return self.size.gold_length

    @property
    def gold_rate(self) -> float:
        """The references' mean token count, as a share of the source's."""
        return self.size.gold_rate
