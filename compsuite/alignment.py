"""From a compression's words to a keep-mask over its source."""

from collections import defaultdict
from collections.abc import Sequence

from compsuite.sentence import Mask


def align(source: Sequence[str], kept: Sequence[str]) -> Mask | None:
    """The mask that turns `source` into `kept`, or None if deleting words cannot.

    Where a repeated word allows several masks, this is the one with the fewest runs of kept
    tokens, and of those the leftmost.
    """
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
        if not extended:
            return None
        paths = extended
    _, bits = min(paths.values())
    return tuple(bool(bits >> position & 1) for position in range(len(source)))
