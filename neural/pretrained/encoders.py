"""Hugging Face encoders: opening one, and running it on sentences of any length."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Mask, Sentence
from compsuite.neural.pretrained.hub import fetch
from compsuite.neural.training.batches import Indices, Sequences, to_device

MAX_PIECES_A_WORD = 32
_MAX_WINDOW = 512
_AS_WRITTEN = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")"}
_LATER_PIECE, _DROPPED_WORD, _KEPT_WORD = 0, 1, 2


def open_model(kind: str, name: str, revision: str | None = None) -> Any:
    """Open a model in float32. One that lacks a weight is refused, since transformers would fill it at random."""
    model, loading = fetch(kind, name, revision, output_loading_info=True)
    task = kind.removeprefix("AutoModel")
    # A bare encoder's pooler is never read.
    missing = sorted(key for key in loading["missing_keys"] if task or "pooler" not in key.split("."))
    if missing:
        raise CompsuiteError(
            f"{name!r} has no weights for {missing[0]}, which would be random; "
            f"name a model that was trained as an {kind}"
        )
    # A classifier of sentences and one of tokens can have heads of the same name and shape.
    saved_as = model.config.architectures or [task]
    if task.endswith("Classification") and not any(each.endswith(task) for each in saved_as):
        raise CompsuiteError(f"{name!r} is a {saved_as[0]}; name a model that was trained as an {kind}")
    return model.float()


def open_tokeniser(name: str, **options: Any) -> Any:
    return fetch("AutoTokenizer", name, add_prefix_space=True, split_special_tokens=True, **options)


class PieceBatch(NamedTuple):
    """A padded batch. The first two fields are (B, pieces), the next two (B, words), and `counts` is (B,)."""

    ids: Tensor
    mask: Tensor
    first_pieces: Tensor
    keep: Tensor
    counts: Tensor


class Pieces(Sequences):
    """Sentences as subword pieces: each one's id, and whether it begins a word that is dropped or kept."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], tokeniser: Any, references: Sequence[Mask] = ()) -> Self:
        words = sorted({word for sentence in sentences for word in sentence.words})
        alone = [[_AS_WRITTEN.get(word, word)] for word in words]
        found = (
            tokeniser(alone, is_split_into_words=True, add_special_tokens=False).input_ids if words else []
        )
        pieces = {w: ids[:MAX_PIECES_A_WORD] or [tokeniser.unk_token_id] for w, ids in zip(words, found)}
        ids, roles = list[int](), list[int]()
        for sentence, keep in zip(sentences, references or [(False,) * len(s) for s in sentences]):
            for word, kept in zip(sentence.words, keep):
                ids += pieces[word]
                roles += [_KEPT_WORD if kept else _DROPPED_WORD] + [_LATER_PIECE] * (len(pieces[word]) - 1)
        lengths = [sum(len(pieces[word]) for word in sentence.words) for sentence in sentences]
        return cls(np.array([ids, roles], np.int32), np.array(lengths, np.int64))

    def batch(self, rows: Indices, device: torch.device) -> PieceBatch:
        ids, roles, mask = self._padded(rows, 0)
        counts = (roles != _LATER_PIECE).sum(1)
        first = np.argsort(roles == _LATER_PIECE, axis=1, kind="stable")[:, : counts.max()]
        keep = np.take_along_axis(roles, first, 1) == _KEPT_WORD
        return PieceBatch(*(to_device(field, device) for field in (ids, mask == 1, first, keep, counts)))


class Windows(NamedTuple):
    """How an encoder reads: at most `size` pieces at a time, between an opening and a closing symbol."""

    size: int
    opening: int
    closing: int

    @classmethod
    def of(cls, model: Any, tokeniser: Any) -> Self:
        if tokeniser.cls_token_id is None or tokeniser.sep_token_id is None:
            raise CompsuiteError(f"{model.name_or_path!r} is not an encoder like BERT or RoBERTa; name one")
        # RoBERTa's first two positions are reserved.
        size = min(_MAX_WINDOW, getattr(model.config, "max_position_embeddings", _MAX_WINDOW) - 2) - 2
        return cls(size, tokeniser.cls_token_id, tokeniser.sep_token_id)

    def run(self, model: nn.Module, batch: PieceBatch) -> Tensor:
        """Return the model's output for every piece: (B, pieces, F). A long sentence is read in overlapping windows."""
        margin = self.size // 8
        stride = self.size - 2 * margin
        outputs = []
        for start in range(0, batch.ids.shape[1], stride):
            seen = slice(max(0, start - margin), start + stride + margin)
            mask = batch.mask[:, seen]
            ids = nn.functional.pad(batch.ids[:, seen].where(mask, self.closing), (0, 1), value=self.closing)
            output = model(
                input_ids=nn.functional.pad(ids, (1, 0), value=self.opening),
                attention_mask=nn.functional.pad(mask, (2, 0), value=True),
            )[0]
            outputs.append(output[:, 1:-1][:, start - seen.start :][:, :stride])
        return torch.cat(outputs, 1)
