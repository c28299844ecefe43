"""`grammar`: the chance that an output is a whole, grammatical sentence. It reads no source and no reference."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from compsuite.core.cache import digest_files
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import ENGLISH
from compsuite.metrics import Pair
from compsuite.neural.judges.grammar.network import BUNDLED, GrammarNetwork, plain_text
from compsuite.neural.judges.judge import Judge
from compsuite.neural.judges.scores import Texts
from compsuite.neural.pretrained.adapters import merge
from compsuite.neural.training import saving


class Grammar(Judge):
    model_class, language = "AutoModel", ENGLISH

    def __init__(self, model: str, **options: Any) -> None:
        folder = BUNDLED if model == "bundled" else Path(model)
        if not (folder / saving.WEIGHTS_FILE).is_file():
            raise CompsuiteError(
                f"{model!r} holds no judge of grammar; leave out model=, "
                "or give a folder that `python -m compsuite.neural.judges.grammar.build` wrote"
            )
        description, weights = saving.load_model(folder)
        with saving.reading(folder):
            super().__init__(description["encoder"], revision=description["revision"], **options)
            self.model = GrammarNetwork(self.model, description["rank"])
            self.model.load_trained(weights)
        merge(self.model)
        self.settings["adapters"] = digest_files(folder / saving.WEIGHTS_FILE)[:8]

    def texts(self, pair: Pair) -> Texts:
        text = plain_text(pair.output)
        return (text,) if text else ()

    def score(self, batch: Sequence[Texts]) -> list[float]:
        inputs = self.encode(*zip(*batch))
        return (100 * self.model(inputs["input_ids"], inputs["attention_mask"]).sigmoid()).tolist()
