"""Time the commands that should answer at once, beside a Python that does nothing.

    python -m benchmarks.start_up [--repeats 21]

The commands take turns, and each figure is a median. Run it on a normal install: without cached bytecode,
every start compiles the libraries again. It exits 1 if a command takes both over 10 times as long as
Python's own start and 0.3 seconds or more.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TARGET_RATIO, TARGET_SECONDS = 10, 0.3
BASELINE = "python -c pass"
COMMANDS = [BASELINE, "compsuite --help", "compsuite list systems"]


def seconds(command: str, folder: str) -> float:
    program, *arguments = command.split()
    started = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name(program), *arguments], cwd=folder, check=True, capture_output=True
    )
    return time.perf_counter() - started


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--repeats", type=int, default=21)
    repeats = options.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        rounds = [[seconds(command, folder) for command in COMMANDS] for _ in range(repeats)]
    times = dict(zip(COMMANDS, map(median, zip(*rounds))))
    for command, taken in times.items():
        print(f"{command:<24}{taken:7.3f} s{taken / times[BASELINE]:6.1f}×")
    sys.exit(any(t > TARGET_RATIO * times[BASELINE] and t >= TARGET_SECONDS for t in times.values()))


if __name__ == "__main__":
    main()
