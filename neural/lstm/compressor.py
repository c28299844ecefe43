"""What every neural system does alike: fit, save, load, and run its network in batches.

`saving` and `checkpoints` are imported where they are used, so that a network needs only torch and numpy.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import ClassVar, TypeVar, cast

import torch

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import ROOT, Example, Sentence
from compsuite.neural.lstm.network import Network
from compsuite.neural.training.batches import Batch, Indices, ParsedSequences
from compsuite.neural.training.devices import autocast, has_bfloat16, repeatable, resolve_device
from compsuite.neural.training.loop import Trainer, initialise
from compsuite.neural.training.memory import map_batches
from compsuite.neural.training.settings import Settings
from compsuite.neural.training.vocabulary import Vocabulary
from compsuite.solvers.rates import RateMatching

T = TypeVar("T")
_CPU_BATCH, _GPU_BATCH = 32, 1024
# torch compiles apart for a size of 1, and takes sizes that are equal the first time to be always so.
_WARM_UP_BATCHES, _WARM_UP_WORDS = (13, 1), 10


@dataclass(frozen=True)
class TrainedNetwork:
    """A trained network, and the vocabulary that numbers its inputs."""

    network: Network
    vocabulary: Vocabulary
    dev_losses: Sequence[float]


@dataclass(kw_only=True, eq=False)
class NeuralCompressor(Settings, RateMatching):
    """A system around one network. The fields of `settings_class` decide its weights, and no others do."""

    network_class: ClassVar[Callable[..., Network]]
    settings_class: ClassVar[type[Settings]] = Settings
    needs = frozenset({"parse", "train"})
    batch_size = _GPU_BATCH

    def __post_init__(self) -> None:
        super().__post_init__()
        self._model: TrainedNetwork | None = None

    @property
    def model(self) -> TrainedNetwork:
        if self._model is None:
            raise CompsuiteError(f"{type(self).__name__} has no weights yet; call fit or load first")
        return self._model

    @model.setter
    def model(self, model: TrainedNetwork) -> None:
        self._model = model

    @property
    def _network_name(self) -> str:
        return type(self).network_class.__name__.removesuffix("Network")

    def begin_training(self, train: Sequence[Example], dev: Sequence[Example]) -> tuple[Trainer, Vocabulary]:
        """Set up the training of a fresh network, and return it with the vocabulary."""
        if not train:
            raise CompsuiteError("a network needs training sentences; give --train-corpus")
        device = resolve_device(self.device)
        settings = self.settings_class.taken_from(self).for_corpus(len(train))
        vocabulary = Vocabulary.count([example.sentence for example in train], settings.min_count)
        network = initialise(type(self).network_class, vocabulary.sizes, settings)
        train_data = ParsedSequences.of_examples(train, vocabulary)
        dev_data = ParsedSequences.of_examples(dev, vocabulary)
        return Trainer(network, settings, train_data, dev_data, device), vocabulary

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        from compsuite.neural.training.checkpoints import run_from_checkpoint

        training, vocabulary = self.begin_training(train, dev)
        run_from_checkpoint(training, f"training {self._network_name}, seed {self.seed}", self.fit_checkpoint)
        self.model = TrainedNetwork(cast(Network, training.network), vocabulary, training.dev_losses)

    def save(self, folder: Path) -> None:
        from compsuite.neural.training import saving

        description = {
            "network": self._network_name,
            "settings": asdict(self.settings_class.taken_from(self)),
            "dev_losses": self.model.dev_losses,
            "vocabulary": asdict(self.model.vocabulary),
        }
        saving.save_model(folder, description, self.model.network.state_dict())

    def load(self, folder: Path) -> None:
        from compsuite.neural.training import saving

        description, weights = saving.load_model(folder)
        if (name := description.get("network")) != self._network_name:
            raise CompsuiteError(f"{folder} holds a {name} network; give a model of {self._network_name}")
        with saving.reading(folder):
            settings = self.settings_class(**description["settings"])
            vocabulary = Vocabulary(**description["vocabulary"])
            network = initialise(type(self).network_class, vocabulary.sizes, settings)
            network.load_state_dict(weights)
            self.model = TrainedNetwork(network.eval(), vocabulary, description["dev_losses"])
        # How to run the network is still this object's choice; what it was trained with is the file's.
        own = {name: getattr(self, name) for name in ("threads", "mixed_precision", "seed")}
        vars(self).update(description["settings"] | own)

    def warm_up(self) -> None:
        """Run each kind of batch that is compiled separately: one sentence and several, under a limit and not."""
        n = _WARM_UP_WORDS
        sentence = Sentence(("a",) * n, tags=("NN",) * n, heads=(ROOT, *range(n - 1)), deps=("dep",) * n)
        for size, free in product(_WARM_UP_BATCHES, (True, False)):
            self.compress_batch([sentence] * size, [Budget(0, n, free=free)] * size)

    @contextmanager
    def inference(self) -> Iterator[torch.device]:
        """Ready the network to run without gradients, and give its device."""
        device = resolve_device(self.device)
        if next(self.model.network.parameters()).device.type != device.type:
            self.model.network.to(device)
        # In float32 the CPU's outputs are the reference that other devices are checked against.
        mixed = self.mixed_precision and device.type != "cpu" and has_bfloat16(device)
        with repeatable(device, self.threads), torch.no_grad(), autocast(device, mixed):
            yield device

    def in_batches(
        self, work: Callable[[Indices, Batch], list[T]], sentences: Sequence[Sentence], scale: int = 1
    ) -> list[T]:
        """Call `work` on batches of similar length, with their indices, and return each sentence's result.

        `scale` multiplies the size of a CPU's batches.
        """
        data = ParsedSequences.of_sentences(sentences, self.model.vocabulary)
        with self.inference() as device:
            groups = data.groups(_CPU_BATCH * scale if device.type == "cpu" else _GPU_BATCH)
            return map_batches(lambda rows: work(rows, data.batch(rows, device)), groups)
