"""Rebuild the bundled parser: `python -m compsuite.neural.syntax.build [FILE]`.

It learns spaCy's tags and trees of the training sentences of `google` and `nw`, and of `genres.txt`, which is
model-written speech, mail and contracts.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from compsuite.core.sentence import Example, Sentence
from compsuite.neural.compact.build import CompactData, KnownHashes, known_hashes, save_weights
from compsuite.neural.syntax.parser import WEIGHTS
from compsuite.neural.training.batches import Batch
from compsuite.neural.training.layers import Encoder, dropout, pick
from compsuite.neural.training.loop import Trainable, Trainer, initialise
from compsuite.neural.training.muon import muon_and_adam
from compsuite.neural.training.settings import Settings
from compsuite.neural.training.vocabulary import Vocabulary
from compsuite.systems import registry
from compsuite.tokens.parsing import Parser
from compsuite.tokens.treebank import locate_tokens

SETTINGS = Settings(
    word_size=48,
    tag_size=32,
    relation_size=16,
    width=96,
    min_count=3,
    dropout=0.15,
    word_dropout=0.1,
    epochs=4,
)
# Google's sentences are all openings of news stories, so the others are seen this many times an epoch.
_NW_TIMES, _GENRE_TIMES = 3, 8


class SyntaxNetwork(Trainable):
    """Dozat and Manning's biaffine arcs. A relation is read from its two ends."""

    def __init__(self, sizes: Sequence[int], settings: Settings) -> None:
        super().__init__()
        self.width = width = settings.width
        self.encoder = Encoder(sizes[:3], settings)
        self.roles = nn.Linear(2 * width, 4 * width)
        self.arcs = nn.Linear(width, width)
        self.tags = nn.Linear(2 * width, sizes[3])
        self.relations = nn.Linear(width, sizes[4])

    def optimisers(self, fused: bool, mixed: bool) -> list[torch.optim.Optimizer]:
        return muon_and_adam(self, self.width, fused, mixed)

    def losses(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        words, suffixes, shapes, tags, relations, heads, mask = batch
        states = self.encoder(Batch(words, suffixes, shapes, heads, heads, mask.bool())).states
        states = dropout(states, self.encoder.dropout, self.training)
        below, above, of_dependent, of_head = self.roles(states).chunk(4, -1)
        arcs = (self.arcs(below.relu()) @ above.relu().mT).masked_fill(mask[:, None] == 0, -1e4)
        labels = self.relations((of_dependent + pick(of_head, heads)).relu())
        is_word = mask[:, 1:].bool()

        def loss(scores: Tensor, right: Tensor) -> Tensor:
            scores, right = scores[:, 1:][is_word].float(), right[:, 1:][is_word]
            return nn.functional.cross_entropy(scores, right, reduction="sum")

        tag_scores, attachment = self.tags(states), loss(arcs, heads)
        return attachment, attachment + (loss(labels, relations) + loss(tag_scores, tags))


def _data(sentences: Sequence[Sentence], known: KnownHashes, names: Vocabulary) -> CompactData:
    heads = np.concatenate([sentence.heads for sentence in sentences]) + 1
    return CompactData.of(sentences, known, *names.encode(sentences)[1:], heads)


def build(
    train: Sequence[Sentence], dev: Sequence[Sentence], file: Path, settings: Settings = SETTINGS
) -> SyntaxNetwork:
    """Train on parsed sentences, and write the weights in half precision."""
    known, names = known_hashes(train, settings.min_count), Vocabulary.count(train, settings.min_count)
    network = initialise(SyntaxNetwork, [len(table) + 2 for table in known] + names.sizes[1:], settings)
    data = _data(train, known, names), _data(dev, known, names)
    Trainer(network, settings, *data, torch.device("cpu")).run("training the parser")
    tags, relations = " ".join(names.tags), " ".join(names.relations)
    save_weights(file, network.state_dict(), known, tags=tags, relations=relations)
    return network


def _genres() -> list[Example]:
    lines = Path(__file__).with_name("genres.txt").read_text(encoding="utf-8").splitlines()
    sentences = (Sentence(tuple(token.text for token in locate_tokens(line))) for line in lines)
    return [Example(str(number), each, ((True,) * len(each),)) for number, each in enumerate(sentences)]


def main() -> None:
    google, nw, parser = registry.corpora.get("google")(), registry.corpora.get("nw")(), Parser()
    train = parser.parse(google.train()) + _NW_TIMES * parser.parse(nw.train())
    train += _GENRE_TIMES * parser.parse(_genres())
    file = Path(sys.argv[1]) if sys.argv[1:] else WEIGHTS
    build([e.sentence for e in train], [e.sentence for e in parser.parse(google.dev())], file)


if __name__ == "__main__":
    main()
