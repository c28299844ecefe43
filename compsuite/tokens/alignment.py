"""From a compression's words to a keep-mask over its source."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from compsuite.core.sentence import Mask, Sentence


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
    """Each word as far left as it can be. If they can be no further right, no other mask gives them."""
    keep, place = [False] * len(source), -1
    try:
        for word in kept:
            keep[place := source.index(word, place + 1)] = True
    except ValueError:
        return None
    return tuple(keep)


def align_text(sentence: Sentence, text: str, *, ignore_case: bool = False) -> Mask | None:
    """Like `align`, for a compression as text that may be spaced otherwise than the source's tokens."""
    words = [word.casefold() for word in sentence.words] if ignore_case else sentence.words
    chunks = (text.casefold() if ignore_case else text).split()
    if mask := align(words, chunks):
        return mask
    target, gaps = "".join(chunks), {0, *accumulate(map(len, chunks))}
    # By characters matched and whether the token before was kept: the fewest runs, and their tokens as bits.
    paths = {(0, False): (0, 0)}
    for position, word in enumerate("".join(word.split()) for word in words):
        extended: dict[tuple[int, bool], tuple[int, int]] = {}
        for (start, running), (runs, bits) in paths.items():
            ways = {(start, False): (runs, bits)}
            end = start + len(word)
            if target.startswith(word, start) and gaps.isdisjoint(range(start + 1, end)):
                # "in" and "to" do not make "into".
                fuses = (
                    start not in gaps
                    and sentence.spaces[position - 1]
                    and target[start - 1 : start + 1].isalnum()
                )
                if not fuses or word.lower() == "n't":
                    ways[end, True] = (runs + (not running), bits | 1 << position)
            for state, way in ways.items():
                extended[state] = min(way, extended.get(state, way))
        paths = extended
    whole = [way for (matched, _), way in paths.items() if matched == len(target)]
    return _mask(min(whole)[1], len(words)) if whole else None


def _mask(bits: int, length: int) -> Mask:
    return tuple(bool(bits >> position & 1) for position in range(length))
