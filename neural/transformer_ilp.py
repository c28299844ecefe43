"""Transformer+ILP: a fine-tuned encoder scores tokens and output bigrams, and a back end decodes exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from compsuite import registry
from compsuite.budget import Budget
from compsuite.cache import digest_files
from compsuite.compressor import Compression, Compressor
from compsuite.errors import CompsuiteError
from compsuite.neural import storage
from compsuite.neural.devices import cpu_threads, resolve_device
from compsuite.neural.expected_matches import Objective, Objectives, SentenceScores, tune
from compsuite.neural.pretrained import Pieces, fetch, open_tokeniser
from compsuite.neural.training import Training, initialise
from compsuite.neural.transformer import TransformerNetwork, TransformerSettings
from compsuite.sentence import Example, Sentence
from compsuite.solvers.clarke_lapata import constraint_stages
from compsuite.solvers.ilp import solve_in_order, warm_up_backend
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import DEFAULT_BACKEND

_DEV_FOR_STOPPING, _DEV_FOR_TUNING = 300, 1000
_BATCH = 8


@dataclass(kw_only=True, eq=False)
class TransformerILP(TransformerSettings, Compressor):
    """`bigrams=false` judges each token on its own, and `constraints` adds Clarke and Lapata's C1 to C13."""

    backend: str = DEFAULT_BACKEND
    bigrams: bool = True
    constraints: bool = False

    honours_guards = True

    def __post_init__(self) -> None:
        super().__post_init__()
        registry.backends.require(self.backend)
        self.needs = frozenset({"train", "parse"} if self.constraints else {"train"})
        self.depends_on = [self.encoder] if Path(self.encoder).is_dir() else []
        self.objectives = Objectives()
        self._network: TransformerNetwork | None = None

    @property
    def network(self) -> TransformerNetwork:
        if self._network is None:
            raise CompsuiteError("transformer-ilp has no weights yet; call fit or load first")
        return self._network

    def _open(self, encoder: str) -> None:
        self._tokeniser = open_tokeniser(encoder)
        pretrained = (fetch("AutoModel", encoder), self._tokeniser)
        self._network = initialise(
            TransformerNetwork, pretrained, TransformerSettings.taken_from(self)
        ).eval()

    def _pieces(self, examples: Sequence[Example]) -> Pieces:
        sentences = [example.sentence for example in examples for _ in example.references]
        return Pieces.of(sentences, self._tokeniser, [mask for e in examples for mask in e.references])

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        if not train:
            raise CompsuiteError("transformer-ilp needs training sentences; give --train-corpus")
        self._open(self.encoder)
        settings, device = TransformerSettings.taken_from(self), resolve_device(self.device)
        data = self._pieces(train)
        training = Training(self.network, settings, data, self._pieces(dev[:_DEV_FOR_STOPPING]), device)
        # Dropout slows a step, and a single pass sees no sentence twice.
        self.network.dropout = settings.epochs_for(len(data)) > 1
        label = f"training transformer-ilp, seed {self.seed}"
        if self.cache is None:
            training.run(label)
        else:
            # A checkpoint's key holds the encoder's name, and a folder's files can change under one name.
            contents = (digest_files(Path(folder)) for folder in self.depends_on)
            storage.run_with_checkpoints(training, label, self.cache.joinpath(*contents))
        dev = dev[:_DEV_FOR_TUNING]
        self.objectives = tune(self.scores([example.sentence for example in dev]), dev)
        self.network.cpu()

    def scores(self, sentences: Sequence[Sentence]) -> list[SentenceScores]:
        device = resolve_device(self.device)
        network, data, found = self.network.to(device), Pieces.of(sentences, self._tokeniser), {}
        with cpu_threads(self.threads), torch.no_grad():
            for rows in data.groups(_BATCH):
                log_odds, steps = (part.cpu().double().numpy() for part in network(data.batch(rows, device)))
                for place, row in enumerate(rows):
                    n = len(sentences[row])
                    found[row] = SentenceScores(log_odds[place, :n], steps[place, : n + 2, : n + 2])
        return [found[row] for row in range(len(sentences))]

    def _problems(self, scores: SentenceScores, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        if self.bigrams:
            problem = self.objectives.problem(scores, sentence, budget)
        else:
            problem = self.objectives.tokens_alone(scores)
        for constraints in constraint_stages(sentence) if self.constraints else [[]]:
            yield replace(problem, constraints=constraints).within(sentence, budget)

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        return [
            solve_in_order(self._problems(*item), self.backend, self.timeout)
            for item in zip(self.scores(sentences), sentences, budgets, strict=True)
        ]

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return self.compress_batch([sentence], [budget])[0]

    def warm_up(self) -> None:
        self.scores([Sentence(("warm",))])
        warm_up_backend(self.backend)

    def save(self, folder: Path) -> None:
        """The encoder and its tokeniser go in Hugging Face's own format, so the folder needs no download."""
        self.network.encoder.save_pretrained(folder)
        self._tokeniser.save_pretrained(folder)
        storage.save_model(folder, {"objectives": asdict(self.objectives)}, self.network.head.state_dict())

    def load(self, folder: Path) -> None:
        description, head = storage.load_model(folder)
        self._open(str(folder))
        try:
            self.network.head.load_state_dict(head)
            tuned = description["objectives"]
            self.objectives = Objectives(
                Objective(**tuned["free"]), Objective(**tuned["limited"]), tuned["threshold_alone"]
            )
        except (KeyError, TypeError, RuntimeError) as error:
            raise storage.unreadable(folder, error) from error
