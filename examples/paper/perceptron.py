"""A system that learns, for the paper beside it: an averaged perceptron scores each word, and the best are kept.

compsuite build examples/paper/paper.toml --out paper
"""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import compsuite


@compsuite.register("perceptron")
class Perceptron(compsuite.Compressor):
    """Each seed takes the training sentences in another order."""

    needs = frozenset({"train", "parse"})
    depends_on = ()  # it reads no files, so its models and outputs can be cached
    decode_options = frozenset({"smoothing"})  # so a grid of this shares one training

    def __init__(
        self,
        smoothing: Annotated[float, "How much of its neighbours' scores a word gets."] = 0.0,
        syntax: Annotated[bool, "Use features of the dependency tree."] = True,
        context: Annotated[bool, "Use features of the words on either side."] = True,
        seed: int = 0,
    ) -> None:
        self.smoothing, self.syntax, self.context, self.seed = smoothing, syntax, context, seed
        self.weights: dict[str, float] = {}

    def features(self, sentence: compsuite.Sentence, t: int) -> Iterator[str]:
        words, tags, deps = sentence.words, sentence.tags, sentence.deps
        yield from ("bias", f"word {words[t].lower()}", f"tag {tags[t]}", f"place {min(t, 30) // 3}")
        if self.context:
            yield f"before {tags[t - 1 : t]} {tags[t]}"
            yield f"after {tags[t + 1 : t + 2]} {tags[t]}"
            yield f"commas {min(words[:t].count(','), 3)} {min(words[t:].count(','), 3)}"
        if self.syntax:
            yield from (f"relation {deps[t]}", f"depth {min(sentence.depths[t], 8)}")
            while (t := sentence.heads[t]) >= 0:
                yield f"under {deps[t]} {min(sentence.depths[t], 3)}"

    def fit(self, train: Sequence[compsuite.Example], dev: Sequence[compsuite.Example]) -> None:
        weights, weighted, step = Counter[str](), Counter[str](), 1
        for example in random.Random(self.seed).sample(train, len(train)):
            for t, keep in enumerate(example.references[0]):
                features, sign = list(self.features(example.sentence, t)), 1 if keep else -1
                if sign * sum(weights[name] for name in features) <= 0:
                    for name in features:
                        weights[name] += sign
                        weighted[name] += sign * step
                step += 1
        self.weights = {name: weight - weighted[name] / step for name, weight in weights.items()}

    def compress(self, sentence: compsuite.Sentence, budget: compsuite.Budget) -> compsuite.Compression:
        tokens = range(len(sentence))
        own = [sum(self.weights.get(name, 0) for name in self.features(sentence, t)) for t in tokens]
        scores = [own[t] + self.smoothing * sum(own[t - 1 : t] + own[t + 1 : t + 2]) for t in tokens]
        keep = [score > 0 or not budget.free for score in scores]
        for t in sorted(tokens, key=scores.__getitem__):
            if budget.allows(sentence, keep):
                break
            keep[t] = False
        return compsuite.Compression(keep)

    def save(self, folder: Path) -> None:
        (folder / "weights.json").write_text(json.dumps(self.weights), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self.weights = json.loads((folder / "weights.json").read_bytes())
