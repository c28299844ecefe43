"""Guards on a title, such as a product's. It is no sentence, so its parse is not to be trusted."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.tree import PAUSES, Guard
from compsuite.tokens.treebank import STOPS, is_word

_SMALL_WORDS = known.word_set("a an the and or & of for with in on to by from at")
_PAIRS_WITH = known.word_set("compatible works use")


def is_title(words: Sequence[str]) -> bool:
    """Whether it has no closing stop, and most of its words begin with a capital."""
    initials = [word[0] for word in words if word[0].isalpha() and word not in _SMALL_WORDS]
    is_open = bool(words[-1].strip(STOPS + ",")) and not "".join(words).isupper()
    return is_open and len(initials) > 2 and sum(map(str.isupper, initials)) >= 0.75 * len(initials)


def title_guards(words: Sequence[str]) -> Iterator[Guard]:
    """Yield a title's guards. Its first part stays, and one after a comma, a dash or "with" may go whole."""
    lower = [word.lower() for word in words]
    parts = [word in PAUSES or word in ("|", "with") for word in lower]
    starts = [0, *(at for at in range(2, len(words)) if parts[at] and not parts[at - 1])]
    for start, end in pairwise([*starts, len(words)]):
        if start:
            yield "grammar", start, 0
            may_go = (
                known.QUALIFIES_A_NAME.isdisjoint(lower[start:end]) and lower[start - 1] not in _PAIRS_WITH
            )
            is_list = lower[start] == "," and not {"and", "&", "or"}.isdisjoint(lower[start : start + 3])
            yield "modifier" if may_go and not is_list else "restriction", 0, start
        for token in range(start, end - 1):
            yield "grammar", token + 1, token
            leads = lower[token] in _SMALL_WORDS or not is_word(lower[token])
            yield "grammar" if leads else "restriction", token, token + 1
