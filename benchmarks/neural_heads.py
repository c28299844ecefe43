"""How often HiSAN's strongest first-order attention is on the parser's head, with and without the head loss.

It reuses the checkpoints of `compsuite run`, and trains a model that has none.
"""

import argparse

import numpy as np

from compsuite import registry
from compsuite.budget import Budget
from compsuite.cache import cache_folder
from compsuite.parsing import Parser
from compsuite.specs import SystemSpec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="google")
    parser.add_argument("--system", action="append", help="default: hisan and hisan:head_weight=0")
    args = parser.parse_args()
    corpus = registry.corpora.get(args.corpus)()
    train, dev, test = (Parser().parse(split) for split in (corpus.train(), corpus.dev(), corpus.test()))
    sentences = [example.sentence for example in test]
    heads = np.concatenate([sentence.heads for sentence in sentences])
    for spec in args.system or ["hisan", "hisan:head_weight=0"]:
        system = SystemSpec.parse(spec).build()
        system.cache = cache_folder("checkpoints")
        system.fit(train, dev)
        outputs = system.compress_batch(sentences, [Budget(0, len(s), free=True) for s in sentences])
        found = np.concatenate([np.asarray(output.attention).argmax(1) - 1 for output in outputs])
        print(f"{spec}: {(found == heads).mean():.1%} of {len(heads):,} test tokens")


if __name__ == "__main__":
    main()
