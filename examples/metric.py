"""A metric: how many pieces an output is cut into.

compsuite run --plugin examples/metric.py --system lead --system random
"""

from itertools import groupby

import compsuite


@compsuite.register_metric("pieces", best="low")
def pieces(pair: compsuite.Pair) -> float | None:
    """Runs of kept tokens."""
    if pair.output_mask is None:
        return None
    return sum(kept for kept, _ in groupby(pair.output_mask))
