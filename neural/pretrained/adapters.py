"""Low-rank adapters (Hu et al. 2022): a frozen layer's W x becomes W x + 2 B A x, and only A and B are trained."""

import torch
from torch import Tensor, nn

_SCALE = 2.0


class Adapted(nn.Module):
    """A linear layer with an adapter."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.layer = layer
        down = torch.empty(rank, layer.in_features).uniform_(-1, 1)
        self.down = nn.Parameter(down / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        outputs = self.layer(rows)
        outputs = outputs.addmm_(rows @ self.down.T, self.up.T.to(outputs.dtype), alpha=_SCALE)
        return outputs.unflatten(0, inputs.shape[:-1])


def adapt(module: nn.Module, rank: int) -> None:
    """Put an adapter on each linear layer inside the module."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Adapted(child, rank))
        else:
            adapt(child, rank)


@torch.no_grad()
def merge(module: nn.Module) -> None:
    """Add each adapter inside the module to its layer's weights, after which it costs no time and cannot be trained."""
    for name, child in module.named_children():
        if isinstance(child, Adapted):
            child.layer.weight.addmm_(child.up, child.down, alpha=_SCALE)
            setattr(module, name, child.layer)
        else:
            merge(child)
