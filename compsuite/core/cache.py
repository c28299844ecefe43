"""The cache folder, and keys for contents."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from compsuite.core.errors import CompsuiteError
from compsuite.core.files import is_litter, replacing


def cache_root() -> Path:
    return (
        Path(os.environ.get("COMPSUITE_CACHE") or platformdirs.user_cache_dir("compsuite"))
        .expanduser()
        .absolute()
    )


def cache_folder(*parts: str) -> Path:
    """A folder under `COMPSUITE_CACHE`, or under the user's cache folder. It is created if need be."""
    folder = cache_root().joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CompsuiteError(
            f"cannot create {folder} ({error.strerror}); set COMPSUITE_CACHE to a writable folder"
        ) from error
    return folder


def digest(*values: Any) -> str:
    """A key for JSON-like values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:32]


def digest_files(path: Path) -> str:
    """A key for the contents of a file, or of all the files under a folder."""
    hashes = []
    # Unlike Path.rglob, this follows links to folders.
    files = [Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names]
    for file in sorted(files) if path.is_dir() else [path]:
        if file.is_file() and (file == path or not is_litter(file)):
            with file.open("rb") as stream:
                hashes.append((file.relative_to(path), hashlib.file_digest(stream, "sha256").hexdigest()))
    return digest(hashes)


def cached_json(path: Path, compute: Callable[[], Any]) -> Any:
    """The JSON value at `path`, computed and stored first if it is absent or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        text = json.dumps(compute())
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return json.loads(text)
