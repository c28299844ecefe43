"""Time a training epoch and decoding on a device, and check its logits and F1 against the CPU's.

It needs only torch, numpy and a file from `neural_data.py`. From a checkout, with nothing installed:

    python -m benchmarks.neural_device google.json.gz --device cuda --sentences 200000 --batch 512

It exits 1 if the device disagrees with the CPU.
"""

import argparse
import copy
import gzip
import json
import sys
import time
from collections.abc import Sequence
from itertools import cycle, islice
from statistics import fmean
from typing import cast

import numpy as np
import torch

from benchmarks.memory import peak_gigabytes
from compsuite.core import progress
from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Mask, Sentence
from compsuite.neural.lstm import baselines, hisan, slahan, tagger
from compsuite.neural.lstm.compressor import NeuralCompressor, TrainedNetwork
from compsuite.neural.lstm.network import Network
from compsuite.neural.training.batches import ParsedSequences
from compsuite.neural.training.devices import resolve_device

SYSTEMS = {
    "tagger": tagger.Tagger,
    "bilstm": baselines.BiLSTM,
    "bilstm-dep": baselines.BiLSTMDep,
    "attn": baselines.Attn,
    "base": baselines.Base,
    "hisan": hisan.HiSAN,
    "slahan": slahan.SLAHAN,
}
WARM_UP_BATCHES = 10
# A GPU multiplies in bfloat16, which keeps about three digits.
MAX_MEAN_LOGIT_GAP, MAX_F1_GAP = 0.05, 0.1


def read_splits(path: str) -> dict[str, list[Example]]:
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        splits = json.load(stream)
    return {
        split: [Example(id, Sentence(**fields), references) for id, fields, references in rows]
        for split, rows in splits.items()
    }


def time_epoch(system: NeuralCompressor, train: Sequence[Example], dev: Sequence[Example]) -> float:
    """Seconds for one epoch and its dev loss, after compilation. It leaves the system with those weights."""
    scratch, _ = system.begin_training(train[: WARM_UP_BATCHES * system.batch_for(len(train))], dev)
    scratch.run("warming up")
    training, vocabulary = system.begin_training(train, dev)
    start = time.perf_counter()
    training.run("training")
    seconds = time.perf_counter() - start
    system.model = TrainedNetwork(cast(Network, training.network), vocabulary, training.dev_losses)
    return seconds


def compress(system: NeuralCompressor, examples: Sequence[Example]) -> list[Mask]:
    sentences = [example.sentence for example in examples]
    budgets = [Budget(0, len(sentence), free=True) for sentence in sentences]
    return [tuple(output.keep) for output in system.decoder(sentences)(budgets)]


def f1(system: NeuralCompressor, examples: Sequence[Example]) -> float:
    """Token F1 by position. The metrics package would need more than torch and numpy."""
    pairs = zip(compress(system, examples), (example.references[0] for example in examples))
    return 100 * fmean(2 * sum(map(min, keep, gold)) / (sum(keep) + sum(gold)) for keep, gold in pairs)


def logits(system: NeuralCompressor, examples: Sequence[Example]) -> np.ndarray:
    """Every word's logit, given the reference's earlier labels."""
    data = ParsedSequences.of_examples(examples, system.model.vocabulary)
    with system.inference() as device:
        batches = (data.batch(rows, device) for rows in data.groups(64))
        return torch.cat([system.model.network(b).logits[b.mask[:, 1:]] for b in batches]).cpu().numpy()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--system", action="append", choices=SYSTEMS, help="default: tagger and hisan")
    parser.add_argument("--sentences", type=int, help="repeat or cut the training set to this many")
    parser.add_argument("--batch", type=int, help="sentences in a training batch")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    try:
        device = resolve_device(args.device)
        splits = read_splits(args.data)
    except (CompsuiteError, OSError) as error:
        parser.exit(2, f"{error}\n")
    progress.redirect(lambda label, done, total: None)
    train = list(islice(cycle(splits["train"]), args.sentences or len(splits["train"])))
    test = splits["test"]
    many = list(islice(cycle(test), len(test) * (3 if device.type == "cpu" else 100)))
    name = torch.cuda.get_device_name() if device.type == "cuda" else device.type
    print(f"{name}, torch {torch.__version__}, {args.threads} thread(s), {len(train):,} training sentences")

    epochs, agree = {}, True
    for key in args.system or ["tagger", "hisan"]:
        batch = args.batch or SYSTEMS[key]().batch_for(len(train))
        system = SYSTEMS[key](epochs=1, batch=batch, threads=args.threads)
        system.device = device.type
        epochs[key] = time_epoch(system, train, splits["dev"])
        reference = copy.deepcopy(system)
        reference.device = "cpu"
        gaps = np.abs(logits(system, test) - logits(reference, test))
        scores = f1(system, test), f1(reference, test)
        start = time.perf_counter()
        compress(system, many)
        rate = len(many) / (time.perf_counter() - start)
        print(
            f"{key}: an epoch at batch {batch} takes {epochs[key]:.1f} s ({len(train) / epochs[key]:,.0f} "
            f"sentences/s); decoding does {rate:,.0f} sentences/s\n"
            f"  against the CPU: logits differ by {gaps.mean():.1e} on average and {gaps.max():.1e} at most; "
            f"F1 is {scores[0]:.2f} against {scores[1]:.2f}"
        )
        agree &= gaps.mean() <= MAX_MEAN_LOGIT_GAP and abs(scores[0] - scores[1]) <= MAX_F1_GAP
    if {"tagger", "hisan"} <= epochs.keys():
        print(f"a hisan epoch takes {epochs['hisan'] / epochs['tagger']:.2f} times a tagger epoch")
    print(f"peak host memory {peak_gigabytes():.2f} GB")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
