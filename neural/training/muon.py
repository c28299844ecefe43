"""Muon (Jordan et al. 2024): momentum, with each matrix's step made nearly orthogonal.

torch's own is newer than our oldest torch, and always works in bfloat16, which most CPUs emulate slowly.
"""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _ITERATIONS = 0.9, 4
# Each iteration takes a singular value x to ax + bx³ + cx⁵, which drives it towards 1.
_A, _B, _C = 3.4445, -4.775, 2.0315
_STEP_SIZE = 0.4
"""The root mean square of a step, in learning rates."""
# A word's vector gets few updates, so they are larger.
_WORD_BOOST = 4
# Narrower matrices, which read or give a few labels, are left to Adam.
_LEAST_COLUMNS = 8


def orthogonalised(matrices: Tensor) -> Tensor:
    """Return matrices (K, m, n) with the same singular vectors, and with singular values near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=_B, alpha=_C), x, beta=_A)
    return x


class Muon(torch.optim.Optimizer):
    """The optimiser. Each block of `rows` rows, such as one gate of an LSTM, counts as a matrix of its own."""

    def __init__(self, matrices: list[Tensor], rows: int, mixed: bool) -> None:
        super().__init__([{"params": matrices}], {"lr": 0.0, "rows": rows})
        self._precision = torch.bfloat16 if mixed else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        # Blocks of one shape are orthogonalised together.
        weights = sorted((each for each in group["params"] if each.grad is not None), key=_columns)
        for columns, members in groupby(weights, _columns):
            alike = list(members)
            steps = torch.cat([self._step(weight) for weight in alike]).view(-1, group["rows"], columns)
            size = group["lr"] * _STEP_SIZE * max(steps.shape[1:]) ** 0.5
            for weight, step in zip(alike, orthogonalised(steps).flatten(0, 1).split(list(map(len, alike)))):
                weight.sub_(step, alpha=size)

    def _step(self, weight: Any) -> Tensor:
        if not (state := self.state[weight]):
            state["momentum"] = torch.zeros_like(weight)
        momentum = state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
        return weight.grad.lerp(momentum, _MOMENTUM).to(self._precision)


def _columns(weight: Tensor) -> int:
    return weight.shape[1]


def muon_and_adam(network: Any, width: int, fused: bool, mixed: bool) -> list[torch.optim.Optimizer]:
    """Return Muon for the hidden matrices of a network with an `encoder`, and Adam for the rest."""
    words, *features = network.encoder.embeddings.parameters()
    matrices, others = list[Tensor](), list[Tensor](features)
    for weight in (weight for name, weight in network.named_parameters() if ".embeddings." not in name):
        hidden = weight.ndim == 2 and len(weight) % width == 0 and weight.shape[1] >= _LEAST_COLUMNS
        (matrices if hidden else others).append(weight)
    groups: list[dict[str, Any]] = [{"params": others}, {"params": [words], "boost": _WORD_BOOST}]
    return [torch.optim.Adam(groups, fused=fused), Muon(matrices, width, mixed)]
