"""Weights on disk: saved models, and the checkpoints that training resumes from. No file holds a pickle."""

import ast
import hashlib
import inspect
import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import safetensors.torch
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from torch import Tensor

from compsuite.cache import digest, replacing
from compsuite.errors import CompsuiteError, describe
from compsuite.neural.training import Training

FORMAT_VERSION = 1
WEIGHTS_FILE, DESCRIPTION_FILE = "network.safetensors", "network.json"
_PACKAGE = "compsuite.neural."


def _write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    # On CUDA an LSTM's weights are views of one buffer, which safetensors refuses.
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(copies, metadata))


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"format": FORMAT_VERSION, **record}, indent=1), encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    version = record.pop("format", None) if isinstance(record, dict) else None
    if version != FORMAT_VERSION:
        raise CompsuiteError(f"{path} has format {version}, not {FORMAT_VERSION}; train the model again")
    return record


def unreadable(path: Path, error: Exception) -> CompsuiteError:
    return CompsuiteError(f"cannot load {path} ({describe(error)[:200]}); train the model again")


def save_model(folder: Path, description: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
    _write_tensors(folder / WEIGHTS_FILE, weights)
    write_json(folder / DESCRIPTION_FILE, description)


def load_model(folder: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    description = read_json(folder / DESCRIPTION_FILE)
    try:
        return description, safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes())
    except (OSError, SafetensorError) as error:
        raise unreadable(folder / WEIGHTS_FILE, error) from error


def run_with_checkpoints(training: Training, label: str, folder: Path) -> None:
    """Run a training from its last checkpoint in `folder`. Another process with the same key waits."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{_checkpoint_key(training)}.safetensors"

    def write(training: Training) -> None:
        metadata = {"format": str(FORMAT_VERSION), "dev_losses": json.dumps(training.dev_losses)}
        _write_tensors(path, training.state(), metadata)

    with FileLock(path.with_suffix(".lock")):
        try:
            with safe_open(path, "pt") as file:
                dev_losses = json.loads(file.metadata()["dev_losses"])
            state = safetensors.torch.load(path.read_bytes())
        except (OSError, SafetensorError, KeyError, TypeError, ValueError):
            pass  # absent or damaged, so training starts afresh
        else:
            training.restore(state, dev_losses)
        training.run(label, write)


def _checkpoint_key(training: Training) -> str:
    """A digest of everything that decides the weights."""
    kind = type(training.network)
    resolved = {"epochs": training.epochs, "batch": training.batch, "mixed_precision": training.mixed}
    arrays = [array for data in (training.train, training.dev) for array in (data.tokens, data.lengths)]
    return digest(
        FORMAT_VERSION,
        kind.__name__,
        asdict(training.settings) | resolved,
        [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays],
        training.device.type,
        sorted(_code_digests(kind.__module__) | _code_digests(Training.__module__)),
    )


@cache
def _code_digests(module: str) -> frozenset[str]:
    """Digests of a module's code and of the neural modules that it imports, less comments and docstrings."""
    tree = ast.parse(inspect.getsource(import_module(module)))
    digests: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(_PACKAGE):
            digests |= _code_digests(node.module)
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    return frozenset({*digests, digest(ast.dump(tree))})


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
