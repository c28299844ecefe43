"""Files that a plug-in opens, such as a word list or weights. If one changes, what was cached with it goes."""

import json
import os
import shutil
import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from compsuite.cache import cache_folder, replacing
from compsuite.matrix.fingerprint import digest_path, is_library

_SYSTEM_FOLDERS = ("/proc", "/sys", "/dev", "/etc")
_CODE_SUFFIXES = (".py", ".pyc", ".nbi", ".nbc")
_watched: set[str] = set()


def watch_reads(key: str) -> None:
    """From now on, record each data file that this process opens for reading, as it is at that moment."""
    if key in _watched:
        return
    _watched.add(key)
    folder, seen = cache_folder("outputs", key), set()
    ignored = [Path(path).resolve() for path in (cache_folder(), tempfile.gettempdir(), *_SYSTEM_FOLDERS)]

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        with suppress(OSError, ValueError):
            path = Path(os.fsdecode(arguments[0])).absolute()
            if path in seen:
                return
            seen.add(path)  # first, because hashing the file opens it again
            real = path.resolve()
            if real.suffix in _CODE_SUFFIXES or is_library(real) or any(map(real.is_relative_to, ignored)):
                return
            if not real.is_dir():
                # As it was opened: a relative path means another file in another working folder.
                record = [os.fsdecode(arguments[0]), digest_path(path)]
                with replacing(folder / f"{uuid.uuid4().hex}.read") as scratch:
                    scratch.write_text(json.dumps(record), encoding="utf-8")

    sys.addaudithook(on_event)


def drop_if_stale(key: str) -> None:
    """Remove a fitted system's cached outputs and model, unless every file that it read is unchanged."""
    folder = cache_folder("outputs", key)
    try:
        records = {tuple(json.loads(file.read_bytes())) for file in folder.glob("*.read")}
        if all(digest_path(Path(path)) == expected for path, expected in records):
            return
    except (OSError, ValueError):
        pass
    for stale in (cache_folder("models") / key, folder):
        shutil.rmtree(stale, ignore_errors=True)
