"""A reading of peak memory."""

import resource
import sys


def peak_gigabytes(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
