"""An output that is text: its mask if it is a deletion, else its words, and the nearest deletion to those."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import MAX_CHARS, Mask, Output, Sentence
from compsuite.tokens.alignment import align, align_text
from compsuite.tokens.raw import tokenise
from compsuite.tokens.treebank import is_token, locate_tokens


def resolve(output: str | Mask, sentence: Sentence) -> Output:
    if not isinstance(output, str):
        if output and len(output) != len(sentence):
            raise CompsuiteError(
                f"{len(output)} values for {len(sentence)} words; give one for each of the corpus's tokens"
            )
        return sentence.output(output or (False,) * len(sentence))
    if len(output) > MAX_CHARS:
        raise CompsuiteError(f"over the limit of {MAX_CHARS:,} characters; give one sentence")
    # Half a surrogate pair, as a model's cut-off emoji leaves, could not be written to a run folder.
    output = output.encode(errors="replace").decode()
    written = output.strip()
    for text in dict.fromkeys([output, unicodedata.normalize("NFC", output)]):
        if mask := align_text(sentence, text):
            return Output(sentence.kept(mask), mask, None if written == sentence.text(mask) else written)
    return Output(tuple(words_of(output, sentence)), None, written)


def words_of(output: str, sentence: Sentence) -> Iterator[str]:
    """The words of a text that need not be a deletion, cut as its source is, so that spacing changes no score."""
    recased = align_text(sentence, output, ignore_case=True)
    lengths, letters = [len(word) for word in sentence.kept(recased or ())], "".join(output.split())
    if sum(lengths) == len(letters):
        rest = iter(letters)
        yield from ("".join(islice(rest, length)) for length in lengths)
    elif all(sentence.spaces[:-1]):
        known = {word.casefold() for word in sentence.words}
        for chunk in output.split():
            whole = chunk.casefold() in known or is_token(chunk)
            yield from [chunk] if whole else (token.text for token in locate_tokens(chunk))
    else:
        yield from tokenise(output, sentence.language)[0]


def nearest_deletion(
    words: Sequence[str], sentence: Sentence, key: Callable[[str], str] = str.casefold
) -> Mask:
    """The longest common subsequence with the source, in the fewest runs. Words match if their keys do."""
    source = list(map(key, sentence.words))
    # For each prefix of the source: the length of the best subsequence so far, and its words as a linked list.
    best: list[tuple[int, tuple]] = [(0, ())] * (len(source) + 1)
    for word in filter(set(source).__contains__, map(key, words)):
        row = best[:1]
        for place, own in enumerate(source):
            matched = (best[place][0] + 1, (word, best[place][1])) if own == word else best[0]
            row.append(max(row[-1], best[place + 1], matched, key=itemgetter(0)))
        best = row
    common, link = [], best[-1][1]
    while link:
        word, link = link
        common.append(word)
    return align(source, common[::-1]) or (False,) * len(source)
