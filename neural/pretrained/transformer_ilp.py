"""Transformer+ILP: a fine-tuned encoder scores tokens and output bigrams, and a back end decodes exactly."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

import torch
from torch import Tensor, nn

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression
from compsuite.core.errors import CompsuiteError
from compsuite.core.options import Count, Positive, Share, Within
from compsuite.core.sentence import Example, Sentence
from compsuite.neural.paths.expected_matches import Objective, Objectives, SentenceScores, tune
from compsuite.neural.paths.head import PathHead, PathScores, path_losses
from compsuite.neural.pretrained.adapters import adapt
from compsuite.neural.pretrained.encoders import PieceBatch, Pieces, Windows, open_model, open_tokeniser
from compsuite.neural.training import saving
from compsuite.neural.training.batches import Indices
from compsuite.neural.training.checkpoints import run_from_checkpoint
from compsuite.neural.training.devices import repeatable, resolve_device
from compsuite.neural.training.layers import pick
from compsuite.neural.training.loop import Trainable, Trainer, initialise
from compsuite.neural.training.memory import map_batches
from compsuite.neural.training.settings import TrainingSettings
from compsuite.solvers.constraints import Constraints
from compsuite.solvers.ilp import BackendChoice
from compsuite.solvers.methods.clarke_lapata import constraint_stages
from compsuite.solvers.problem import Problem
from compsuite.solvers.rates import BatchScorer
from compsuite.systems import models

_DEV_FOR_STOPPING, _DEV_FOR_TUNING = 300, 1000
_NAME = "transformer-ilp"
_TRAINING_BATCH, _SCORING_BATCH = 16, 8
_ADAPTER_OPTIONS = ("encoder", "tuned_layers", "rank")


@dataclass(kw_only=True, eq=False)
class TransformerSettings(TrainingSettings):
    """The training settings, with the encoder, how much of it is trained, and on which pairs."""

    encoder: str = "FacebookAI/roberta-base"
    """The Hugging Face name, or the folder, of a model like BERT."""
    tuned_layers: Count = 7
    """How many of the encoder's last layers are trained. The embeddings never are."""
    rank: Count | None = None
    """Train adapters of this rank (Hu et al. 2022) on those layers, and leave their weights as they are. Adapters
    need a higher `learning_rate`, such as 0.0005."""
    start: Path | None = None
    """A saved `transformer-ilp`, or `bundled`, to train further. It keeps its `rank`, and must have the same
    `encoder` and `tuned_layers`."""
    max_pairs: Count = 100_000
    """Of a larger training set, only this many pairs from its end are read."""
    skip_pairs: Annotated[int, Within(ge=0)] = 0
    """Leave out this many pairs from the end, or from just before the `final_pairs`, so that a second training
    reads new ones. `max_pairs` counts what is left."""
    epochs: Count | None = None
    """The most passes over the training data. By default it is 20,000 / training sentences, rounded up, and at most
    4. A batch of k times 16 multiplies that by ∛k. With one epoch, dropout is off."""
    batch: Count | None = _TRAINING_BATCH
    """The sentences in a training batch."""
    learning_rate: Positive = 1e-4
    """The peak learning rate. The rate rises over the first 3% of training, and then falls linearly to 0."""
    threads: Count = 2

    def _default_batch(self, sentences: int) -> int:
        return _TRAINING_BATCH

    def _default_epochs(self, sentences: int) -> int:
        return min(4, math.ceil(20_000 / sentences))

    def parts_for(self, sentences: int) -> int:
        return math.ceil(sentences / 7_000)

    def training_pairs(self, train: Sequence[Example]) -> list[Example]:
        """Return the last `max_pairs` pairs, once the `skip_pairs` before the `final_pairs` are left out."""
        final = max(0, len(train) - self.final_pairs)
        return [*train[: max(0, final - self.skip_pairs)], *train[final:]][-self.max_pairs :]


class TransformerNetwork(Trainable):
    """An encoder and a `PathHead` on each word's first piece. `dropout` switches on the encoder's own."""

    def __init__(self, pretrained: tuple[Any, Any], settings: TransformerSettings) -> None:
        super().__init__()
        self.encoder, tokeniser = pretrained
        self.windows = Windows.of(self.encoder, tokeniser)
        self.head = PathHead(self.encoder.config.hidden_size)
        self.dropout = False
        depth = self.encoder.config.num_hidden_layers
        stacks = [m for m in self.encoder.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
        if not stacks:
            raise CompsuiteError(
                f"{settings.encoder!r} has no stack of layers like BERT's; name another encoder"
            )
        self.encoder.requires_grad_(False)
        tuned = stacks[0][-settings.tuned_layers :]
        if settings.rank is None:
            tuned.requires_grad_(True)
        else:
            for layer in tuned:
                adapt(layer, settings.rank)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.train(mode and self.dropout)
        return self

    def forward(self, batch: PieceBatch) -> PathScores:
        words = pick(self.windows.run(self.encoder, batch), batch.first_pieces)
        return self.head(nn.functional.layer_norm(words, words.shape[-1:]), batch.counts)

    def losses(self, batch: PieceBatch) -> tuple[Tensor, Tensor]:
        path, alone = path_losses(self(batch), batch.keep, batch.counts)
        return path + alone, path + alone


@dataclass(kw_only=True, eq=False)
class TransformerILP(TransformerSettings, BatchScorer, BackendChoice):
    """A fine-tuned encoder scores tokens and output bigrams, and a back end finds the best output."""

    bigrams: bool = True
    """Score the output's bigrams too. With `false`, each word is judged on its own."""
    constraints: bool = False
    """Add Clarke and Lapata's linguistic constraints, C1 to C13, when decoding. They need the parser."""
    threshold: Share | None = None
    """The price τ of each kept token and bigram. A higher one gives shorter outputs. By default it is tuned on dev."""

    honours_guards = True
    decode_options = frozenset({"backend", "bigrams", "constraints", "threshold"})

    def __post_init__(self) -> None:
        BackendChoice.__post_init__(self)
        self.needs = frozenset({"train", "parse"} if self.constraints else {"train"})
        self.knows_language = "en" if self.encoder == TransformerSettings.encoder else "any"
        super().__post_init__()
        self.start = self.start and models.locate(_NAME, str(self.start))
        self.pretrained_folders = [
            path for path in (self.encoder, models.start_of(self)) if path and Path(path).is_dir()
        ]
        self.objectives = Objectives()
        self._network: TransformerNetwork | None = None

    @property
    def network(self) -> TransformerNetwork:
        if self._network is None:
            raise CompsuiteError("transformer-ilp has no weights yet; call fit or load first")
        return self._network

    def _open(self, encoder: str, revision: str | None = None) -> None:
        self._tokeniser, self._revision = open_tokeniser(encoder, revision=revision), revision
        pretrained = (open_model("AutoModel", encoder, revision=revision), self._tokeniser)
        settings = TransformerSettings.taken_from(self)
        self._network = initialise(TransformerNetwork, pretrained, settings).eval()

    def _pieces(self, examples: Sequence[Example]) -> Pieces:
        sentences = [example.sentence for example in examples for _ in example.references]
        return Pieces.of(sentences, self._tokeniser, [mask for e in examples for mask in e.references])

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        if not train:
            raise CompsuiteError("transformer-ilp needs training sentences; give --train-corpus")
        if not (train := self.training_pairs(train)):
            raise CompsuiteError(f"skip_pairs={self.skip_pairs} leaves no training sentences; give fewer")
        if self.start is None:
            self._open(self.encoder)
        else:
            models.go_on_from(self, _NAME, self.start, _ADAPTER_OPTIONS)
        settings, device = TransformerSettings.taken_from(self), resolve_device(self.device)
        data = self._pieces(train)
        training = Trainer(self.network, settings, data, self._pieces(dev[:_DEV_FOR_STOPPING]), device)
        # Dropout slows a step, and a single pass sees no sentence twice.
        self.network.dropout = settings.epochs_for(len(data)) > 1
        run_from_checkpoint(training, f"training transformer-ilp, seed {self.seed}", self.fit_checkpoint)
        dev = dev[:_DEV_FOR_TUNING]
        self.objectives = tune(self.scores([example.sentence for example in dev]), dev)

    def scores(self, sentences: Sequence[Sentence]) -> list[SentenceScores]:
        device = resolve_device(self.device)
        network, data = self.network.to(device), Pieces.of(sentences, self._tokeniser)

        def work(rows: Indices) -> list[SentenceScores]:
            log_odds, steps = (part.cpu().double().numpy() for part in network(data.batch(rows, device)))
            sizes = enumerate(len(sentences[row]) for row in rows)
            return [SentenceScores(log_odds[k, :n], steps[k, : n + 2, : n + 2]) for k, n in sizes]

        with repeatable(device, self.threads), torch.no_grad():
            return map_batches(work, data.groups(_SCORING_BATCH))

    def _problems(self, scores: SentenceScores, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        tuned = self.objectives.with_threshold(self.threshold)
        problem = tuned.problem(scores, sentence, budget) if self.bigrams else tuned.tokens_alone(scores)
        tokens = problem.tokens + self.bias(budget)
        for constraints in constraint_stages(sentence) if self.constraints else [Constraints()]:
            yield replace(problem, tokens=tokens, constraints=constraints).within(sentence, budget)

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        return self._problems(self.scores([sentence])[0], sentence, budget)

    def decode(self, scores: SentenceScores, sentence: Sentence, budget: Budget) -> Compression:
        return self.solve_in_order(self._problems(scores, sentence, budget))

    def warm_up(self) -> None:
        self.scores([Sentence(("warm",))])
        self.warm_up_backend()

    def save(self, folder: Path) -> None:
        """Write the adapters alone, or else the whole encoder and its tokeniser in Hugging Face's format."""
        description: dict[str, Any] = {"objectives": asdict(self.objectives)}
        if self.rank is None:
            self.network.encoder.save_pretrained(folder)
            self._tokeniser.save_pretrained(folder)
            saving.save_model(folder, description, self.network.head.state_dict())
        else:
            adapters = {name: getattr(self, name) for name in _ADAPTER_OPTIONS}
            description["adapters"] = adapters | {"revision": self._revision}
            saving.save_model(folder, description, self.network.trained_weights())

    def load(self, folder: Path) -> None:
        description, weights = saving.load_model(folder)
        with saving.reading(folder):
            if adapters := description.get("adapters"):
                vars(self).update({name: adapters[name] for name in _ADAPTER_OPTIONS})
                self._open(self.encoder, adapters.get("revision"))
                self.network.load_trained(weights)
            else:
                self.rank = None
                self._open(str(folder))
                self.network.head.load_state_dict(weights)
            tuned = description["objectives"]
            self.objectives = Objectives(
                Objective(**tuned["free"]), Objective(**tuned["limited"]), tuned["threshold_alone"]
            )
