"""Write a parsed corpus to one file, for `neural_device.py` on a machine with only torch and numpy."""

import argparse
import gzip
import json

from compsuite.systems import registry
from compsuite.tokens.parsing import Parser

FIELDS = ("words", "tags", "heads", "deps")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", help="the file to write, such as google.json.gz")
    parser.add_argument("--corpus", default="google")
    args = parser.parse_args()
    corpus = registry.corpora.get(args.corpus)()
    splits = {
        split: [
            [example.id, {name: getattr(example.sentence, name) for name in FIELDS}, example.references]
            for example in Parser().parse(getattr(corpus, split)())
        ]
        for split in ("train", "dev", "test")
    }
    with gzip.open(args.out, "wt", encoding="utf-8") as stream:
        stream.write(json.dumps(splits))


if __name__ == "__main__":
    main()
