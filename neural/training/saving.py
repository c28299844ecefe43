"""A network's files in a saved model: safetensors and JSON, and no pickle."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.files import replacing

FORMAT_VERSION = 1
WEIGHTS_FILE, DESCRIPTION_FILE = "network.safetensors", "network.json"


def write_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    # On CUDA an LSTM's weights are views of one buffer, which safetensors refuses.
    copies = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(copies, metadata))


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"format": FORMAT_VERSION, **record}), encoding="utf-8")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report the errors that a missing, damaged or mismatched file gives as one that names the path."""
    try:
        yield
    except CompsuiteError:
        raise
    except (OSError, ValueError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise CompsuiteError(
            f"cannot load {path} ({describe(error)[:200]}); train the model again"
        ) from error


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        record = json.loads(path.read_bytes())
    version = record.pop("format", None) if isinstance(record, dict) else None
    if version != FORMAT_VERSION:
        raise CompsuiteError(f"{path} has format {version}, not {FORMAT_VERSION}; train the model again")
    return record


def save_model(folder: Path, description: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
    write_tensors(folder / WEIGHTS_FILE, weights)
    write_json(folder / DESCRIPTION_FILE, description)


def load_model(folder: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    description = read_json(folder / DESCRIPTION_FILE)
    with reading(folder / WEIGHTS_FILE):
        return description, safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes())
