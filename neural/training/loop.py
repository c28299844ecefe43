"""The one training loop: batches by length, a falling learning rate, and early stopping on dev."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from compsuite.errors import CompsuiteError
from compsuite.neural.training.batches import Rows, Sequences
from compsuite.neural.training.devices import autocast, cpu_threads, has_bfloat16, reuse_freed_memory
from compsuite.neural.training.settings import TrainingSettings
from compsuite.progress import track

_WARM_UP = 0.03
_DEV_BATCH = 64


class Trainable(nn.Module):
    def losses(self, batch: Any) -> tuple[Tensor, Tensor]:
        """The loss that early stopping watches, and the one to minimise. Both are sums over the batch."""
        raise NotImplementedError


N = TypeVar("N", bound=Trainable)


@dataclass(eq=False)
class Trainer:
    """A run in progress. Each epoch seeds its own randomness, so `state` and `dev_losses` resume it."""

    network: Trainable
    settings: TrainingSettings
    train: Sequences
    dev: Sequences
    device: torch.device
    dev_losses: list[float] = field(default_factory=list)
    """The label loss per word after each finished epoch, or part of one."""

    def __post_init__(self) -> None:
        reuse_freed_memory()
        self.network.to(self.device)
        self.parts = self.settings.parts_for(len(self.train))
        self.epochs = self.settings.epochs_for(len(self.train)) * self.parts
        self.batch = self.settings.batch_for(len(self.train))
        self.mixed = self.settings.mixed_precision and has_bfloat16(self.device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), fused=self.device.type != "mps")
        self.best = self._weights()

    @property
    def best_epoch(self) -> int:
        """The index of the lowest dev loss; of equals, as without dev data, the last."""
        return min(reversed(range(len(self.dev_losses))), key=self.dev_losses.__getitem__, default=-1)

    @property
    def finished(self) -> bool:
        done = len(self.dev_losses)
        return done >= self.epochs or done - 1 - self.best_epoch >= self.settings.patience

    def run(self, label: str, after_epoch: Callable[["Trainer"], None] = lambda trainer: None) -> None:
        """Train to the end, and leave the best epoch's weights in the network."""
        unit = "epoch" if self.parts == 1 else "part"
        while not self.finished:
            self.run_epoch(f"{label}, {unit} {len(self.dev_losses) + 1} of {self.epochs}")
            after_epoch(self)
        self.network.load_state_dict(self.best)
        self.network.zero_grad()
        self.network.eval()

    def run_epoch(self, label: str) -> None:
        epoch = len(self.dev_losses)
        shuffle = np.random.default_rng([self.settings.seed, epoch // self.parts])
        groups = self.train.groups(self.batch, shuffle)[epoch % self.parts :: self.parts]
        total = torch.zeros((), device=self.device)
        with cpu_threads(self.settings.threads), torch.random.fork_rng([]):
            torch.manual_seed(int(shuffle.integers(2**63)) + epoch % self.parts)
            self.network.train()
            for number, rows in enumerate(track(groups, label)):
                done = (epoch + (number + 0.5) / len(groups)) / self.epochs
                rate = self.settings.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                total += self.update(rows, rate)
            dev_loss = self._dev_loss()
        if not math.isfinite(total.item() + dev_loss):
            raise CompsuiteError(f"the loss is not finite in {label}; give a lower learning_rate")
        self.dev_losses.append(dev_loss)
        if self.best_epoch == epoch:
            self.best = self._weights()

    def update(self, rows: Rows, learning_rate: float) -> Tensor:
        """One step of Adam. The loss is summed over words and averaged over sentences."""
        self.optimiser.param_groups[0]["lr"] = learning_rate
        self.optimiser.zero_grad()
        with autocast(self.device, self.mixed):
            loss = self.network.losses(self.train.batch(rows, self.device))[1] / len(rows)
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip)
        self.optimiser.step()
        return loss.detach()

    @torch.no_grad()
    def _dev_loss(self) -> float:
        self.network.eval()
        groups = self.dev.groups(max(_DEV_BATCH, self.batch))
        total = sum(self.network.losses(self.dev.batch(rows, self.device))[0] for rows in groups)
        return float(total) / max(1, int(self.dev.lengths.sum()))

    def _weights(self) -> dict[str, Tensor]:
        return {name: tensor.clone() for name, tensor in self.network.state_dict().items()}

    def state(self) -> dict[str, Tensor]:
        """The best weights and, while there is more to do, the last weights and Adam's moments."""
        parts = {"best": self.best}
        if not self.finished:
            parts["last"] = self.network.state_dict()
            parts |= {f"adam-{index}": part for index, part in self.optimiser.state_dict()["state"].items()}
        return {f"{prefix}/{name}": tensor for prefix, part in parts.items() for name, tensor in part.items()}

    def restore(self, state: dict[str, Tensor], dev_losses: Sequence[float]) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            prefix, name = key.split("/")
            parts.setdefault(prefix, {})[name] = tensor
        self.dev_losses = list(dev_losses)
        self.best = parts.pop("best")
        if not self.finished:
            self.network.load_state_dict(parts.pop("last"))
            moments = {int(prefix.removeprefix("adam-")): part for prefix, part in parts.items()}
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})


def initialise(kind: Callable[..., N], inputs: object, settings: TrainingSettings) -> N:
    """A network with the seed's first weights, which are the same for every device."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(settings.seed)
        return kind(inputs, settings)
