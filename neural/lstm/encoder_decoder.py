"""What the encoder-decoders do alike as systems: choose a beam, and decode in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, cast

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression
from compsuite.core.options import Within
from compsuite.core.sentence import Sentence
from compsuite.neural.lstm.compressor import NeuralCompressor
from compsuite.neural.lstm.decoding import Limits, decode, take
from compsuite.neural.lstm.seq2seq import Seq2Seq
from compsuite.neural.training.batches import Batch, Indices, to_device

_BEAM = 16


@dataclass(kw_only=True, eq=False)
class EncoderDecoder(NeuralCompressor):
    """A system that decodes with a beam. It takes the beam's `consensus` under `free`, and else the likeliest mask.

    The decoder learns of a limit only when a label is forbidden. Greedy decoding then cuts or pads the
    end of the sentence, where a beam can go back to a better place. Under `free` the likeliest mask is too
    short, so without `consensus` the default there is greedy.
    """

    beam: Annotated[int, Within(ge=1, le=256)] | None = None
    """The beam's width, up to 256. By default it is 16, or 1 under `free` with `consensus=false`."""
    consensus: bool = True
    """Under `free`, give the output with the best expected F1 against the beam, and not the likeliest one."""

    decode_options = frozenset({"beam", "consensus"})

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return self._decode([(sentence, budget)])[0]

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        cases = list(zip(sentences, budgets, strict=True))
        outputs = {
            free: iter(self._decode([case for case in cases if case[1].free == free]))
            for free in {budget.free for budget in budgets}
        }
        return [next(outputs[budget.free]) for budget in budgets]

    def _decode(self, cases: Sequence[tuple[Sentence, Budget]]) -> list[Compression]:
        """Decode sentences whose budgets are all `free`, or all limits."""
        sentences, budgets = zip(*cases)
        free, bias = budgets[0].free, self.bias(budgets[0])
        beam = self.beam or (1 if free and not self.consensus else _BEAM)

        def work(rows: Indices, batch: Batch) -> list[Compression]:
            device, own = batch.mask.device, [sentences[i] for i in rows]
            row_of = {id(sentence): row for row, sentence in enumerate(own)}
            needed, places = np.unique([row_of[id(sentence)] for sentence in own], return_inverse=True)
            distinct = Batch(*take(batch, to_device(needed, device)))
            limits = Limits.of(own, [budgets[i] for i in rows], device)
            network = cast(Seq2Seq, self.model.network)
            found = decode(network, distinct, to_device(places, device), limits, beam, bias)
            keep, log_heads = found.consensus() if free and self.consensus else found.keep, found.log_heads
            heads: Any = None if log_heads is None else log_heads.exp().cpu().numpy()
            outputs = []
            for place, n, mask in zip(places, map(len, own), keep.tolist()):
                attention = None if heads is None else heads[place, 1 : n + 1, : n + 1].copy()
                outputs.append(Compression(mask[:n], attention=attention))
            return outputs

        # The budgets of one sentence share most of their work, so more of them fit in a batch.
        return self.in_batches(work, sentences, min(3, len(sentences) // len(set(map(id, sentences)))))
