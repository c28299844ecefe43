"""`compsuite run main --jobs 2` from empty caches, in this checkout and in an earlier commit.

    python -m benchmarks.main_matrix COMMIT FOLDER [--no-this] [--no-earlier]

Each side starts with only the downloads, and with no code that numba has compiled. FOLDER keeps each side's run and
time, so one side can be timed now and the other later. It exits 1 if this checkout takes over 0.7 of the time, or if
any mask differs.
"""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import harness
from compsuite.core.cache import cache_folder

KEYS = ["corpus", "budget", "system", "seed", "id"]


def time_main(code: Path, folder: Path) -> None:
    """Write a checkout's run to `folder/run`, and its time to `folder/seconds`."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "cache").mkdir()
        Path(scratch, "cache", "downloads").symlink_to(cache_folder("downloads"))
        command = ["-m", "compsuite", "run", "main", "--jobs", "2", "--out", str(folder.absolute() / "run")]
        seconds = harness.python_seconds(command, Path(scratch), code)
    (folder / "seconds").write_text(str(seconds))
    print(f"{folder.name}: {seconds:.1f} s")


def differing_masks(*folders: Path) -> pd.DataFrame:
    """For each row of the matrix: its outputs, the masks that differ, and those of them with the same objective."""
    one, other = (pd.read_json(f / "run" / "outputs.jsonl", lines=True, dtype={"id": str}) for f in folders)
    both = one.merge(other, "outer", on=KEYS)
    both["differ"] = both["keep_x"] != both["keep_y"]
    both["ties"] = both["differ"] & ((both["objective_x"] - both["objective_y"]).abs() < 1e-9)
    return both.groupby(KEYS[:3]).agg(outputs=("id", "size"), differ=("differ", "sum"), ties=("ties", "sum"))


def main(commit: str, folder: Path, this: bool = True, earlier: bool = True) -> bool | None:
    sides = folder / "this", folder / commit
    if earlier:
        with harness.checkout(commit) as code:
            time_main(code, sides[1])
    if this:
        time_main(harness.ROOT, sides[0])
    if not all((side / "seconds").exists() for side in sides):
        return None
    now, then = (float((side / "seconds").read_text()) for side in sides)
    print(masks := differing_masks(*sides))
    print(f"{commit}: {then:.1f} s; this checkout: {now:.1f} s, which is {now / then:.2f} of that")
    return now <= 0.7 * then and not masks["differ"].any()


if __name__ == "__main__":
    harness.run(main)
