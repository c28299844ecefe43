"""References that are any text: each is scored on its own words, and learned from as its nearest deletion."""

from collections.abc import Callable, Sequence

from compsuite.core.sentence import Example, Output, Sentence
from compsuite.tokens.languages import stemmer
from compsuite.tokens.outputs import nearest_deletion, resolve


def abstractive_example(
    id: str,
    sentence: Sentence,
    texts: Sequence[str],
    cut: Callable[[str, Sentence], Sequence[str]] = lambda text, sentence: resolve(text, sentence).words,
) -> Example:
    """An example whose references are these texts. `cut` finds their words, by default as it is done for outputs."""
    written = tuple(Output(tuple(cut(text, sentence)), text=" ".join(text.split())) for text in texts)
    masks = tuple(nearest_deletion(each.words, sentence, stemmer(sentence.language)) for each in written)
    return Example(id, sentence, masks, written)
