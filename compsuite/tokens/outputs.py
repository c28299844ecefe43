"""An output that is text: its mask if it is a deletion, else its words, and the nearest deletion to those."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise, takewhile
from operator import itemgetter

import regex

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import MAX_CHARS, UNSPACED, Mask, Output, Sentence
from compsuite.tokens.alignment import align, find_deletion
from compsuite.tokens.raw import is_segmented, split_words, tokenise
from compsuite.tokens.spelling import spelling
from compsuite.tokens.treebank import is_token, locate_tokens

_CHARACTER = regex.compile(rf"{UNSPACED.pattern}\p{{M}}*")
_OF_A_WORD = regex.compile(rf"(?:(?=\p{{L}}){_CHARACTER.pattern})+")
_OPENING, _OPENS = ("``", "`", "“", "‘"), regex.compile(r"“|‘|(?<!\S)(?!'')[\"']\S")
_ELISION, _ELIDING = regex.compile(r"\p{L}{1,5}['’](?=\p{L})"), ("ca", "fr", "it")


def resolve(output: str | Mask, sentence: Sentence) -> Output:
    """The `Output` that a text or a mask stands for. An empty mask keeps nothing."""
    if not isinstance(output, str):
        if output and len(output) != len(sentence):
            raise CompsuiteError(
                f"{len(output)} values for {len(sentence)} words; give one for each of the corpus's tokens"
            )
        return sentence.output(output or (False,) * len(sentence))
    if len(output) > MAX_CHARS:
        raise CompsuiteError(f"over the limit of {MAX_CHARS:,} characters; give one sentence")
    # Half a surrogate pair, as a model's cut-off emoji leaves, could not be written to a run folder.
    written = output.encode(errors="replace").decode().strip()
    if mask := find_deletion(sentence, written):
        return Output(sentence.kept(mask), mask, None if written == sentence.text(mask) else written)
    return Output(tuple(_words(written, sentence)), None, written)


def _words(text: str, sentence: Sentence) -> list[str]:
    """The words of a text that is no deletion. Pieces that spell a token of the source become that token."""
    # NFKC also takes a Thai vowel apart, which no Thai tokeniser expects.
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "\u0e33").split())
    spell, words = partial(spelling, language=sentence.language), sentence.words
    known = {spell(form): words[start:end] for start, end, form in sentence.contractions}
    opening = {spell(word): (word,) for word in words if word in _OPENING}
    known |= opening | {spell(word): (word,) for word in words if word not in _OPENING}
    listed, by_character = "\n".join(known), not (sentence.tokeniser or is_segmented(text))
    spans, found, taken, left_over = list(_pieces(text, sentence, by_character)), list[str](), 0, None
    for place, (start, end) in enumerate(spans):
        if start < taken:
            continue
        piece = text[start:end]
        stretches = ((spell(text[start:stop]), stop) for _, stop in islice(spans, place, None))
        possible = takewhile(lambda each: each[0] in listed, stretches)
        if matches := [each for each in possible if each[0] in known]:
            spelled, taken = matches[-1]
            if spelled in opening and _OPENS.match(text, start):
                found += opening[spelled]
            else:
                found += [piece] if taken == end and piece in words else known[spelled]
        elif mask := _run_together(piece, sentence):
            found += sentence.kept(mask)
        else:
            goes_on = by_character and left_over == start and _OF_A_WORD.fullmatch(found[-1] + piece)
            found.append((found.pop() if goes_on else "") + piece)
            left_over = end
    return found


def _run_together(piece: str, sentence: Sentence) -> Mask | None:
    """The mask of a piece that is several neighbours in the source, where those may stand without a space."""
    if sentence.spaced and not UNSPACED.search(piece):
        return None
    is_there = spelling(piece, sentence.language) in spelling(sentence.text(), sentence.language)
    return find_deletion(sentence, piece) if is_there else None


def _pieces(text: str, sentence: Sentence, by_character: bool) -> Iterator[tuple[int, int]]:
    """The start and end of each piece, when the text is cut in its source's way."""
    end = 0
    for word in (tokenise(text, sentence.tokeniser) if sentence.tokeniser else split_words(text))[0]:
        start = text.index(word, end)
        end = start + len(word)
        if sentence.tokeniser or is_token(word):
            yield start, end
            continue
        cuts = {start, end}
        if by_character:
            cuts.update(*(found.span() for found in _CHARACTER.finditer(text, start, end)))
        if sentence.language in _ELIDING and (elision := _ELISION.match(text, start, end)):
            cuts.add(elision.end())
        for first, last in pairwise(sorted(cuts)):
            yield from ((first + t.start, first + t.end) for t in locate_tokens(text[first:last]))


def repaired(output: Output, sentence: Sentence) -> Output:
    """The output as `--repair` scores it."""
    return sentence.output(output.keep or nearest_deletion(output.words, sentence))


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
