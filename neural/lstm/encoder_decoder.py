"""What the encoder-decoders do alike as systems: choose a beam, and decode in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, cast

from compsuite.budget import Budget
from compsuite.compressor import Compression
from compsuite.neural.lstm.compressor import NeuralCompressor
from compsuite.neural.lstm.decoding import Limits, decode
from compsuite.neural.lstm.seq2seq import Seq2Seq
from compsuite.options import Within
from compsuite.sentence import Sentence

_BEAM_UNDER_A_LIMIT = 16


@dataclass(kw_only=True, eq=False)
class EncoderDecoder(NeuralCompressor):
    """By default it decodes greedily under `free`, and with a beam under a limit.

    The decoder learns of a limit only when a label is forbidden. Greedy decoding then cuts or pads the
    end of the sentence, where a beam can go back to a better place.
    """

    beam: Annotated[int, Within(ge=1, le=256)] | None = None

    decode_options = frozenset({"beam"})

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
