"""References that are any text: each is scored on its own words, and learned from as its nearest deletion."""

from collections.abc import Callable, Iterable, Sequence

from compsuite.core.sentence import Example, Output, Sentence
from compsuite.tokens.languages import stemmer
from compsuite.tokens.outputs import nearest_deletion, words_of


def abstractive_example(
    id: str,
    sentence: Sentence,
    texts: Sequence[str],
    cut: Callable[[str, Sentence], Iterable[str]] = words_of,
) -> Example:
    """`cut` gives a reference's words. One that the source has only in another letter case takes that case."""
    cased = {word.casefold(): word for word in sentence.words}
    written = tuple(
        Output(
            tuple(w if w in sentence.words else cased.get(w.casefold(), w) for w in cut(text, sentence)),
            text=" ".join(text.split()),
        )
        for text in texts
    )
    masks = tuple(nearest_deletion(each.words, sentence, stemmer(sentence.language)) for each in written)
    return Example(id, sentence, masks, written)
