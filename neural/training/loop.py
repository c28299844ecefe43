"""The one training loop: batches by length, a falling learning rate, and early stopping on dev."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from compsuite.core.errors import CompsuiteError
from compsuite.core.progress import track
from compsuite.neural.training.batches import Indices, Sequences
from compsuite.neural.training.devices import autocast, has_bfloat16, repeatable, reuse_freed_memory
from compsuite.neural.training.memory import split_until_it_fits
from compsuite.neural.training.schedule import epoch_parts
from compsuite.neural.training.settings import TrainingSettings

_DEV_BATCH = 64


class Trainable(nn.Module):
    """A network that `Trainer` can train."""

    def losses(self, batch: Any) -> tuple[Tensor, Tensor]:
        """Return the loss that early stopping watches, and the one to minimise. Both are sums over the batch."""
        raise NotImplementedError

    def optimisers(self, fused: bool, mixed: bool) -> list[torch.optim.Optimizer]:
        """Return optimisers that hold each weight once. A group's `boost` multiplies its learning rate."""
        return [torch.optim.Adam(self.parameters(), fused=fused)]

    def __getstate__(self) -> dict[str, Any]:
        """Move to the CPU to be pickled, since the receiver may have no GPU. Systems move it back to run it."""
        self.cpu()
        return super().__getstate__()

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: weight.detach() for name, weight in self.named_parameters() if weight.requires_grad}

    def load_trained(self, weights: Mapping[str, Tensor]) -> None:
        """Load what `trained_weights` gave. A missing weight is a `KeyError`."""
        self.load_state_dict({name: weights[name] for name in self.trained_weights()}, strict=False)


N = TypeVar("N", bound=Trainable)


@dataclass(eq=False)
class Trainer:
    """A training in progress. Each epoch seeds its own randomness, so `state` and `dev_losses` resume it."""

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
        self.parts = epoch_parts(self.settings, len(self.train))
        self.batch = self.settings.batch_for(len(self.train))
        self.learning_rate = self.settings.learning_rate_for(len(self.train))
        self.mixed = self.settings.mixed_precision and has_bfloat16(self.device)
        self.optimisers = self.network.optimisers(fused=self.device.type != "mps", mixed=self.mixed)
        self.best = self._weights()

    @property
    def best_epoch(self) -> int:
        """The index of the lowest dev loss. In a tie, as when there is no dev data, it is the last."""
        return min(reversed(range(len(self.dev_losses))), key=self.dev_losses.__getitem__, default=-1)

    @property
    def finished(self) -> bool:
        done = len(self.dev_losses)
        waited = self.parts[done - 1].epoch - self.parts[self.best_epoch].epoch
        return done >= len(self.parts) or waited >= self.settings.patience

    def run(self, label: str, after_epoch: Callable[["Trainer"], None] = lambda trainer: None) -> None:
        """Train to the end, and leave the best epoch's weights in the network."""
        unit = "epoch" if len(self.parts) == self.parts[-1].epoch + 1 else "part"
        while not self.finished:
            self.run_epoch(f"{label}, {unit} {len(self.dev_losses) + 1} of {len(self.parts)}")
            after_epoch(self)
        self.network.load_trained(self.best)
        self.network.zero_grad()
        self.network.eval()

    def run_epoch(self, label: str) -> None:
        epoch = len(self.dev_losses)
        part = self.parts[epoch]
        shuffle = np.random.default_rng([self.settings.seed, part.pass_number])
        groups = self.train.groups(self.batch, shuffle, part.rows)[part.number :: part.stride]
        total = torch.zeros((), device=self.device)
        with repeatable(self.device, self.settings.threads), torch.random.fork_rng([]):
            torch.manual_seed(int(shuffle.integers(2**63)) + part.number)
            self.network.train()
            for number, rows in enumerate(track(groups, label)):
                total += self.update(rows, self.learning_rate * part.rate((number + 0.5) / len(groups)))
            dev_loss = self._dev_loss()
        if not math.isfinite(total.item() + dev_loss):
            raise CompsuiteError(f"the loss is not finite in {label}; give a lower learning_rate")
        self.dev_losses.append(dev_loss)
        if self.best_epoch == epoch:
            self.best = self._weights()

    def update(self, rows: Indices, learning_rate: float) -> Tensor:
        """Take one step. The loss is summed over words and averaged over sentences."""
        loss = split_until_it_fits(self._gradients, rows)
        nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.clip)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate * group.get("boost", 1)
            optimiser.step()
        return loss

    def _gradients(self, batches: list[Indices]) -> Tensor:
        self.network.zero_grad()
        losses = []
        for rows in batches:
            with autocast(self.device, self.mixed):
                loss = self.network.losses(self.train.batch(rows, self.device))[1] / sum(map(len, batches))
            loss.backward()
            losses.append(loss.detach())
        return torch.stack(losses).sum()

    @torch.no_grad()
    def _dev_loss(self) -> float:
        self.network.eval()

        def loss(batches: list[Indices]) -> Tensor | int:
            return sum(self.network.losses(self.dev.batch(rows, self.device))[0] for rows in batches)

        total = sum(split_until_it_fits(loss, rows) for rows in self.dev.groups(max(_DEV_BATCH, self.batch)))
        return float(total) / max(1, int(self.dev.lengths.sum()))

    def _weights(self) -> dict[str, Tensor]:
        return {name: tensor.clone() for name, tensor in self.network.trained_weights().items()}

    def state(self) -> dict[str, Tensor]:
        """Return the best weights and, while there is more to do, the last weights and the optimisers' moments."""
        groups = {"best": self.best}
        if not self.finished:
            groups["last"] = self.network.trained_weights()
            for number, optimiser in enumerate(self.optimisers):
                for index, moments in optimiser.state_dict()["state"].items():
                    groups[f"{number}-{index}"] = moments
        return {f"{group}/{name}": tensor for group in groups for name, tensor in groups[group].items()}

    def restore(self, state: dict[str, Tensor], dev_losses: Sequence[float]) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor
        self.dev_losses, self.best = list(dev_losses), groups["best"]
        if not self.finished:
            self.network.load_trained(groups["last"])
            for number, optimiser in enumerate(self.optimisers):
                own = {int(key.split("-")[1]): groups[key] for key in groups if key.startswith(f"{number}-")}
                optimiser.load_state_dict(optimiser.state_dict() | {"state": own})


def initialise(kind: Callable[..., N], inputs: object, settings: TrainingSettings) -> N:
    """Make a network with the seed's first weights, which are the same for every device."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(settings.seed)
        return kind(inputs, settings)
