"""How often HiSAN's strongest first-order attention is on the parser's head, with and without the head loss.

It reuses the cached models of `compsuite run`, and trains any that is absent.
"""

import argparse

import numpy as np

from benchmarks.common import parsed_test, trained
from compsuite.core.budget import Budget
from compsuite.neural.lstm.encoder_decoder import EncoderDecoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="google")
    parser.add_argument("--system", action="append", help="default: hisan and hisan:head_weight=0")
    args = parser.parse_args()
    sentences = [example.sentence for example in parsed_test(args.corpus)]
    heads = np.concatenate([sentence.heads for sentence in sentences])
    for spec in args.system or ["hisan", "hisan:head_weight=0"]:
        system = trained(spec, args.corpus)
        assert isinstance(system, EncoderDecoder), f"{spec} has no attention"
        outputs = system.compress_batch(sentences, [Budget(0, len(s), free=True) for s in sentences])
        found = np.concatenate([np.asarray(output.attention).argmax(1) - 1 for output in outputs])
        print(f"{spec}: {(found == heads).mean():.1%} of {len(heads):,} test tokens")


if __name__ == "__main__":
    main()
