"""Exit 1 if a wheel is too large, or shares a run of words with one of the real corpora."""

import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from compsuite.systems import registry

MOST_BYTES = 28_000_000
RUN = 10


def runs(text: str) -> Iterator[tuple[str, ...]]:
    words = re.findall("[a-z]+", text.lower())
    return zip(*(words[start:] for start in range(RUN)))


def main(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        texts = {name: archive.read(name).decode(errors="ignore") for name in archive.namelist()}
    ours = {run: name for name, text in texts.items() for run in runs(text)}
    faults = [f"the limit is {MOST_BYTES:,} bytes"] if wheel.stat().st_size >= MOST_BYTES else []
    for label in ("nw", "google", "broadcast"):
        corpus = registry.corpora.get(label)()
        for example in (*corpus.train(), *corpus.dev(), *corpus.test()):
            shared = ours.keys() & runs(" ".join(example.sentence.words))
            faults += {f"{ours[run]} holds text of {label}'s sentence {example.id}" for run in shared}
    print(f"{wheel.name}: {wheel.stat().st_size:,} bytes, {len(texts)} files")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
