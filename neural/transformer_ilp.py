from collections.abc import Sequence
from dataclasses import dataclass

from compsuite.compressor import Compressor
from compsuite.neural import storage
from compsuite.neural.devices import resolve_device
from compsuite.neural.pretrained import Pieces, fetch, open_tokeniser
from compsuite.neural.training import Training, initialise
from compsuite.neural.transformer import TransformerNetwork, TransformerSettings
from compsuite.sentence import Example

_DEV_FOR_STOPPING = 300


@dataclass(kw_only=True, eq=False)
class TransformerILP(TransformerSettings, Compressor):
    def compress(self, sentence, budget): ...

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        settings = TransformerSettings.taken_from(self)
        self._tokeniser = open_tokeniser(self.encoder)
        self._network = initialise(
            TransformerNetwork, (fetch("AutoModel", self.encoder), self._tokeniser), settings
        )
        data = [
            Pieces.of(
                [example.sentence for example in examples for _ in example.references],
                self._tokeniser,
                [mask for example in examples for mask in example.references],
            )
            for examples in (train, dev[:_DEV_FOR_STOPPING])
        ]
        training = Training(self._network, settings, *data, resolve_device(self.device))
        self._network.dropout = settings.epochs_for(len(data[0])) > 1
        storage.run_with_checkpoints(training, f"training transformer-ilp, seed {self.seed}", self.cache)
        print(training.dev_losses)
