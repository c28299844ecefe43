"""Resuming a training that was interrupted."""

import json
from pathlib import Path

import safetensors.torch
from filelock import FileLock
from safetensors import SafetensorError, safe_open

from compsuite.neural.training.loop import Trainer
from compsuite.neural.training.saving import write_tensors


def run_from_checkpoint(trainer: Trainer, label: str, path: Path | None) -> None:
    """Train on from the checkpoint `path`, if one is given, and write it after each epoch. Other processes wait."""
    if path is None:
        return trainer.run(label)

    def write(trainer: Trainer) -> None:
        write_tensors(path, trainer.state(), {"dev_losses": json.dumps(trainer.dev_losses)})

    with FileLock(path.with_suffix(".lock")):
        try:
            with safe_open(path, "pt") as file:
                dev_losses = json.loads(file.metadata()["dev_losses"])
            state = safetensors.torch.load(path.read_bytes())
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            pass  # absent or damaged, so training starts afresh
        else:
            trainer.restore(state, dev_losses)
        trainer.run(label, write)
