"""The demo with empty caches, in this checkout and in an earlier commit, turn about.

    python -m benchmarks.cold_demo COMMIT [--runs 1]

Each run has new folders for compsuite's cache and numba's. Python's own bytecode is there, as after an install.
It exits 1 if this checkout takes over half the time.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.common import ROOT, checkout, command_seconds, compile_code


def seconds(code: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        return command_seconds(compile_code(code), ["run"], Path(scratch))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("commit")
    options.add_argument("--runs", type=int, default=1)
    arguments = options.parse_args()
    with checkout(arguments.commit) as earlier:
        then, now = map(
            statistics.median, zip(*((seconds(earlier), seconds(ROOT)) for _ in range(arguments.runs)))
        )
    print(f"{arguments.commit}: {then:.1f} s; this checkout: {now:.1f} s, which is {now / then:.2f} of that")
    sys.exit(now > then / 2)


if __name__ == "__main__":
    main()
