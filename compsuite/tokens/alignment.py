"""From a compression's words to a keep-mask over its source."""

from collections import defaultdict
from collections.abc import Sequence

from compsuite.core.sentence import Mask, Sentence
from compsuite.tokens.spelling import NEEDS_A_SPACE, spelling


def align(source: Sequence[str], kept: Sequence[str]) -> Mask | None:
    """The mask that turns `source` into `kept`, or None if deleting words cannot.

    Where a repeated word allows several masks, this is the one with the fewest runs of kept
    tokens, and of those the leftmost.
    """
    if (leftmost := _earliest(source, kept)) is None or leftmost[::-1] == _earliest(source[::-1], kept[::-1]):
        return leftmost
    positions = defaultdict(list)
    for position, word in enumerate(source):
        positions[word].append(position)
    # For each place of the latest word: the fewest runs so far, and the places that give them as bits.
    # A lower bit set is further left, so `min` breaks ties to the left.
    paths = {-2: (0, 0)}
    for word in kept:
        extended = {}
        for place in positions[word]:
            ways = [
                (runs + (last != place - 1), bits) for last, (runs, bits) in paths.items() if last < place
            ]
            if ways:
                runs, bits = min(ways)
                extended[place] = (runs, bits | 1 << place)
        paths = extended
    return _mask(min(paths.values())[1], len(source))


def _earliest(source: Sequence[str], kept: Sequence[str]) -> Mask | None:
    """The mask with each kept word as far left as it can be. If it is the rightmost too, it is the only one."""
    keep, place = [False] * len(source), -1
    try:
        for word in kept:
            keep[place := source.index(word, place + 1)] = True
    except ValueError:
        return None
    return tuple(keep)


def find_deletion(sentence: Sentence, text: str) -> Mask | None:
    """The mask of a reference or an output, whatever its spacing, width and case. The exact spelling comes first."""
    return align_text(sentence, text) or align_text(sentence, text, ignore_case=True)


def align_text(sentence: Sentence, text: str, *, ignore_case: bool = False) -> Mask | None:
    """The mask of a text that may be spaced otherwise than its source. `ignore_case` ignores width too."""
    language = sentence.language if ignore_case else None
    words = [spelling(word, language) for word in sentence.words] if ignore_case else sentence.words
    if mask := align(words, [spelling(c, language) for c in text.split()] if ignore_case else text.split()):
        return mask
    # Each way to write words[start:end]. "10000" is one for "10 000".
    target, forms = spelling(text, language), [(token, token + 1, word) for token, word in enumerate(words)]
    forms += [(start, end, "".join(word.split())) for start, end, word in forms if " " in word]
    found: list[list[tuple[int, str]]] = [[] for _ in words]
    for start, end, written in (*forms, *sentence.contractions):
        if (form := spelling(written, language)) in target:
            found[start].append((end, form))
    is_possible = set(target) <= {" ", *"".join(form for own in found for _, form in own)}
    return _spell_out(target, found, sentence.spaces) if is_possible else None


def _spell_out(
    target: str, forms: Sequence[Sequence[tuple[int, str]]], spaces: Sequence[bool]
) -> Mask | None:
    """The mask with the fewest runs that spells the target.

    `forms` has, for each token, the spellings that start at it, each with the place of the next token.
    """
    # Before each token, by characters matched and whether the last token was kept: the fewest runs, and their bits.
    paths: list[dict[tuple[int, bool], tuple[int, int]]] = [{(0, False): (0, 0)}, *({} for _ in forms)]
    for token, own in enumerate(forms):
        for (matched, running), (runs, bits) in paths[token].items():
            ways = [(token + 1, (matched, False), (runs, bits))]
            for end, form in own:
                start = matched + target.startswith(" ", matched)
                if target.startswith(form, start) and not (
                    spaces[token - 1] and NEEDS_A_SPACE.match(target, start)
                ):
                    kept = bits | (1 << end) - (1 << token)
                    ways.append((end, (start + len(form), True), (runs + (not running), kept)))
            for end, state, way in ways:
                paths[end][state] = min(way, paths[end].get(state, way))
    whole = [way for (matched, _), way in paths[-1].items() if matched == len(target)]
    return _mask(min(whole)[1], len(forms)) if whole else None


def _mask(bits: int, length: int) -> Mask:
    return tuple(bool(bits >> position & 1) for position in range(length))
