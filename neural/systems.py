"""The neural systems, and their options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from compsuite.budget import Budget
from compsuite.compressor import Compression
from compsuite.errors import CompsuiteError
from compsuite.neural.baselines import AttnNetwork, BaseNetwork, BiLSTMDepNetwork, BiLSTMNetwork
from compsuite.neural.compressor import NeuralCompressor
from compsuite.neural.decoding import Limits, decode
from compsuite.neural.hisan import HiSANNetwork
from compsuite.neural.selection import select
from compsuite.neural.seq2seq import Seq2Seq
from compsuite.neural.settings import ChainSettings
from compsuite.neural.slahan import SLAHANNetwork
from compsuite.neural.tagger import TaggerNetwork
from compsuite.sentence import Sentence

_BEAM_UNDER_A_LIMIT, _MAX_BEAM = 16, 256


@dataclass(kw_only=True, eq=False)
class Tagger(NeuralCompressor):
    """Keeps the words that are likelier kept than deleted, or the likeliest mask within the budget."""

    network_class = TaggerNetwork
    honours_guards = True
    layers: int = 3

    def log_odds(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
        """For each sentence, each word's log-odds of being kept."""
        found: dict[int, NDArray[np.float64]] = {}
        with self.inference() as device:
            for indices, batch in self.batches(sentences, device):
                found.update(zip(indices, self.model.network(batch).logits.cpu().double().numpy()))
        return [found[index][: len(sentence)] for index, sentence in enumerate(sentences)]

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        items = zip(self.log_odds(sentences), sentences, budgets, strict=True)
        return [Compression(select(*item).tolist()) for item in items]


@dataclass(kw_only=True, eq=False)
class EncoderDecoder(NeuralCompressor):
    """By default it decodes greedily under `free`, and with a beam under a limit.

    The decoder learns of a limit only when a label is forbidden. Greedy decoding then cuts or pads the
    end of the sentence, where a beam can go back to a better place.
    """

    beam: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beam is not None and not 1 <= self.beam <= _MAX_BEAM:
            raise CompsuiteError(f"bad option beam={self.beam}: give a width from 1 to {_MAX_BEAM}")

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        beams = [self.beam or (1 if budget.free else _BEAM_UNDER_A_LIMIT) for budget in budgets]
        cases = list(zip(sentences, budgets, strict=True))
        outputs = {
            beam: iter(self._decode([case for case, own in zip(cases, beams) if own == beam], beam))
            for beam in set(beams)
        }
        return [next(outputs[beam]) for beam in beams]

    def _decode(self, cases: Sequence[tuple[Sentence, Budget]], beam: int) -> list[Compression]:
        sentences, budgets = zip(*cases)
        found = {}
        with self.inference() as device:
            for indices, batch in self.batches(sentences, device):
                limits = Limits.of([sentences[i] for i in indices], [budgets[i] for i in indices], device)
                keep, log_heads = decode(cast(Seq2Seq, self.model.network), batch, limits, beam)
                heads: Any = None if log_heads is None else log_heads.exp().cpu().numpy()
                for row, (index, mask) in enumerate(zip(indices, keep.tolist())):
                    n = len(sentences[index])
                    attention = None if heads is None else heads[row, 1 : n + 1, : n + 1].copy()
                    found[index] = Compression(mask[:n], attention=attention)
        return [found[index] for index in range(len(sentences))]


class BiLSTM(EncoderDecoder):
    network_class = BiLSTMNetwork


class BiLSTMDep(EncoderDecoder):
    network_class = BiLSTMDepNetwork


class Attn(EncoderDecoder):
    network_class = AttnNetwork


class Base(EncoderDecoder):
    network_class = BaseNetwork


@dataclass(kw_only=True, eq=False)
class HiSAN(EncoderDecoder, ChainSettings):
    network_class = HiSANNetwork
    settings_class = ChainSettings


@dataclass(kw_only=True, eq=False)
class SLAHAN(EncoderDecoder, ChainSettings):
    network_class = SLAHANNetwork
    settings_class = ChainSettings
    orders: str = "1+2+3+4"
