"""Rebuild the weights of `grammar`, into a folder or in place. It needs the parser, `nw` and `google`.

The parse only says which copies are damaged. The judge never reads one.
"""

import sys
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from compsuite.core.sentence import Example, Sentence
from compsuite.neural.judges.grammar.damage import labelled_texts
from compsuite.neural.judges.grammar.network import BUNDLED, GrammarNetwork, plain_text
from compsuite.neural.pretrained.encoders import open_model
from compsuite.neural.pretrained.hub import fetch, revision_of
from compsuite.neural.training import saving
from compsuite.neural.training.batches import Sequences
from compsuite.neural.training.loop import Trainer, initialise
from compsuite.neural.training.settings import TrainingSettings
from compsuite.systems import registry
from compsuite.tokens.parsing import Parser

ENCODER, RANK = "sentence-transformers/all-MiniLM-L12-v2", 16
SETTINGS = TrainingSettings(epochs=1, batch=32, learning_rate=0.001, clip=1.0)
# How many references are read, going round a corpus as often as that takes. Each reading has other damaged copies.
_READ = {"nw": 4_000, "google": 14_000}
# Those of this many tokens are few, so each is read twice more.
_LONG = 15
Cases = Sequence[tuple[str, bool]]


def cases_of(name: str, split: str) -> Cases:
    """Return a split's references and damaged copies of them, each with whether it is whole."""
    corpus = registry.corpora.get(name)()
    # Two reports of one event can have the same compression.
    others = [*corpus.dev(), *corpus.test()] if split == "train" else []
    held_out = {plain_text(example.targets[0].words) for example in others}
    words = [example.targets[0].words for example in getattr(corpus, split)()]
    parsed = Parser().parse([Example("", Sentence(own), ((True,) * len(own),)) for own in words])
    references = [e.sentence for e in parsed if plain_text(e.sentence.words) not in held_out]
    long = [sentence for sentence in references if len(sentence) >= _LONG]
    read = islice(cycle(references), _READ[name]) if split == "train" else references
    return labelled_texts([*read, *long, *long], Random(0))


def _data(cases: Cases, tokeniser: Any) -> Sequences:
    ids = tokeniser([text for text, _ in cases]).input_ids
    lengths = np.fromiter(map(len, ids), np.int64)
    labels = np.repeat([whole for _, whole in cases], lengths)
    return Sequences(np.array([np.concatenate(ids), labels], np.int32), lengths)


def build(train: Cases, dev: Cases, folder: Path, encoder: str = ENCODER) -> None:
    """Train the adapters and the head, and write them in half precision."""
    tokeniser = fetch("AutoTokenizer", encoder)
    model = open_model("AutoModel", encoder)
    network = initialise(lambda model, _: GrammarNetwork(model, RANK), model, SETTINGS)
    training = Trainer(network, SETTINGS, _data(train, tokeniser), _data(dev, tokeniser), torch.device("cpu"))
    with sdpa_kernel(SDPBackend.MATH):  # on a CPU, the fused kernel's gradient is slow for short sentences
        training.run("training grammar")
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: weight.half() for name, weight in network.trained_weights().items()}
    saving.save_model(folder, {"encoder": encoder, "revision": revision_of(encoder), "rank": RANK}, weights)


def main() -> None:
    train, dev = ([case for name in _READ for case in cases_of(name, split)] for split in ("train", "dev"))
    build(train, dev, Path(sys.argv[1]) if sys.argv[1:] else BUNDLED)


if __name__ == "__main__":
    main()
