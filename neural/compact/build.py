"""Rebuild the weights of `compact`.

It needs the `google` corpus and the parser. The parse is only a training signal: the network learns to
predict tags, relations and the main verb, and so needs none when it runs.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import save_file
from torch import Tensor, nn

from compsuite.core.sentence import Example, Sentence
from compsuite.neural.compact.encoder import FORMAT_VERSION
from compsuite.neural.compact.features import FEATURES, feature_rows, hashes
from compsuite.neural.compact.system import WEIGHTS
from compsuite.neural.paths.head import PathHead, path_losses
from compsuite.neural.training.batches import Batch, Indices, Sequences, to_device
from compsuite.neural.training.layers import Encoder, dropout
from compsuite.neural.training.loop import Trainable, Trainer, initialise
from compsuite.neural.training.settings import Settings
from compsuite.neural.training.vocabulary import Vocabulary
from compsuite.systems import registry
from compsuite.tokens.parsing import Parser

KnownHashes = Sequence[NDArray[np.int64]]
SETTINGS = Settings(
    word_size=64,
    tag_size=32,
    relation_size=16,
    width=128,
    min_count=3,
    dropout=0.2,
    word_dropout=0.2,
    epochs=6,
)


class CompactData(Sequences):
    """Sentences as the three features of each word, and then the targets. A batch has the root symbol first."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], known: KnownHashes, *targets: ArrayLike) -> Self:
        features = feature_rows([word for sentence in sentences for word in sentence.words], known)
        return cls(np.array([*features, *targets], np.int32), np.fromiter(map(len, sentences), np.int64))

    def batch(self, rows: Indices, device: torch.device) -> Tensor:
        return to_device(self._padded(rows, 1), device)


class CompactNetwork(Trainable):
    """The taggers' encoder, with suffixes and shapes in the place of tags and relations."""

    def __init__(self, sizes: Sequence[int], settings: Settings) -> None:
        super().__init__()
        self.encoder = Encoder(sizes[:3], settings)
        self.head = PathHead(2 * settings.width)
        self.syntax = nn.ModuleList(nn.Linear(2 * settings.width, size) for size in sizes[3:])
        self.main_verb = nn.Linear(2 * settings.width, 1)

    def losses(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        words, suffixes, shapes, keep, tags, relations, is_main, mask = batch
        states = self.encoder(Batch(words, suffixes, shapes, keep, keep, mask.bool())).states[:, 1:]
        states, is_word = dropout(states, self.encoder.dropout, self.training), mask[:, 1:].bool()
        path, _ = path_losses(self.head(states, is_word.sum(1)), keep[:, 1:].bool(), is_word.sum(1))
        verbs = self.main_verb(states)[..., 0].float().where(is_word, -1e4).log_softmax(1)
        syntax = sum(
            nn.functional.cross_entropy(layer(states[is_word]), labels[:, 1:][is_word], reduction="sum")
            for layer, labels in zip(self.syntax, (tags, relations))
        )
        return path, path - (verbs * is_main[:, 1:]).sum() + syntax / 3


def _main_verb(example: Example) -> list[bool]:
    """Mark the reference's verb that is highest in the tree."""
    sentence = example.sentence
    verbs = [i for i, tag in enumerate(sentence.tags) if tag.startswith("VB") and example.references[0][i]]
    main = min(verbs, key=sentence.depths.__getitem__, default=None)
    return [token == main for token in range(len(sentence))]


def _data(examples: Sequence[Example], known: KnownHashes, syntax: Vocabulary) -> CompactData:
    sentences = [example.sentence for example in examples]
    keep = np.concatenate([example.references[0] for example in examples])
    is_main = np.concatenate([_main_verb(example) for example in examples])
    return CompactData.of(sentences, known, keep, *syntax.encode(sentences)[1:], is_main)


def known_hashes(sentences: Sequence[Sentence], min_count: int) -> KnownHashes:
    """Return the sorted hashes of each feature that occur at least `min_count` times."""
    seen = np.array([hashes(word) for sentence in sentences for word in sentence.words])
    counted = (np.unique(column, return_counts=True) for column in seen.T)
    return [values[counts >= min_count] for values, counts in counted]


def save_weights(file: Path, weights: Mapping[str, Tensor], known: KnownHashes, **metadata: str) -> None:
    """Write the file that `NumpyEncoder` reads, in half precision."""
    tensors = {name: tensor.half().numpy() for name, tensor in weights.items()}
    tensors |= {f"known.{name}": table for name, table in zip(FEATURES, known)}
    save_file(tensors, file, {"format": FORMAT_VERSION} | metadata)


def build(
    train: Sequence[Example], dev: Sequence[Example], file: Path, settings: Settings = SETTINGS
) -> CompactNetwork:
    """Train on parsed examples, and write the weights that `compact` reads."""
    sentences = [example.sentence for example in train]
    known, syntax = (
        known_hashes(sentences, settings.min_count),
        Vocabulary.count(sentences, settings.min_count),
    )
    network = initialise(CompactNetwork, [len(table) + 2 for table in known] + syntax.sizes[1:], settings)
    data = _data(train, known, syntax), _data(dev, known, syntax)
    Trainer(network, settings, *data, torch.device("cpu")).run("training compact")
    weights = {name: tensor for name, tensor in network.state_dict().items() if "syntax" not in name}
    save_weights(file, weights, known)
    return network


def main() -> None:
    corpus, parser = registry.corpora.get("google")(), Parser()
    file = Path(sys.argv[1]) if sys.argv[1:] else WEIGHTS
    build(parser.parse(corpus.train()), parser.parse(corpus.dev()), file)


if __name__ == "__main__":
    main()
