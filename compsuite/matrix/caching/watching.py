"""Taking notes in a plug-in's worker process, of all that Python code there reads, lists, looks for or imports."""

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from functools import cache, wraps
from pathlib import Path
from types import FrameType
from typing import Any

import safetensors

from compsuite.matrix.caching.code import OWN_FOLDERS, library_of
from compsuite.matrix.caching.notes import Kind, Note, take_note

_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork"}
_UNSEEN = dict.fromkeys(_PROGRAMS, "starts a program") | {"socket.connect": "uses the network"}
_EVENTS = {"open", "exec", "import", "os.listdir", "os.scandir", "sqlite3.connect", "ctypes.dlopen", *_UNSEEN}
_LOOKS = {
    os: ("stat", "lstat", "access"),
    os.path: ("exists", "isfile", "isdir"),
    safetensors: ("safe_open",),
}

taken: list[Note] = []
"""The notes that have not been sent to the runner yet."""


class Watcher:
    """`packages` are installed, but count file by file as the user's own code does."""

    def __init__(self, packages: Collection[str], cache_root: Path) -> None:
        self._packages, self._home = packages, Path.cwd()
        ignored: tuple[str | Path, ...] = (
            tempfile.gettempdir(),
            cache_root,
            *OWN_FOLDERS,
            "/proc",
            "/sys",
            "/dev",
        )
        self._ignored = [Path(folder).resolve() for folder in ignored]
        self._seen: set[tuple[Kind, str]] = set()
        self._thread = threading.local()
        self._owner = cache(self._find_owner)

    def start(self) -> None:
        def hook(event: str, values: tuple[Any, ...]) -> None:
            if event in _EVENTS:
                self._quietly(self._on_event, event, *values)

        sys.addaudithook(hook)
        sys.meta_path.append(self)
        # Python raises no audit event for these.
        for module, names in _LOOKS.items():
            for name in names:
                self._wrap(module, name, lambda path, *_: self._file(path))
        self._wrap(type(os.environ), "__getitem__", lambda _, name: self._variable(name))

    def _wrap(self, owner: Any, name: str, before: Callable[..., None]) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def noting(*arguments: Any, **keywords: Any) -> Any:
            self._quietly(before, *arguments or keywords.values())
            return original(*arguments, **keywords)

        for able in (
            os.supports_fd,
            os.supports_dir_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            able.update([noting] if original in able else [])
        setattr(owner, name, noting)

    def _quietly(self, function: Callable[..., None], *arguments: Any) -> None:
        """Taking a note reads files too, and must neither be noted nor disturb the system."""
        if not getattr(self._thread, "busy", False):
            self._thread.busy = True
            try:
                function(*arguments)
            except (OSError, TypeError, ValueError):
                pass  # not a path, as a file descriptor is not
            finally:
                self._thread.busy = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Python asks here last, for a module that is absent now and may not stay so."""
        for folder in path or sys.path:
            for file in (f"{name.rpartition('.')[2]}.py", f"{name.rpartition('.')[2]}/__init__.py"):
                self._quietly(self._file, f"{folder or '.'}/{file}")

    def _on_event(self, *values: Any) -> None:
        match values:
            case "open", path, _, flags if flags & (os.O_TRUNC | os.O_EXCL):
                self._seen.add(("path", os.fsdecode(path)))  # what it reads back is its own work
            case "open", _, _, flags if flags & os.O_WRONLY:
                pass
            case "exec", code:
                if not code.co_filename.startswith("<") and code.co_name == "<module>":
                    self._file(code.co_filename)
            case "import", _, file, *_:
                self._file(file)
            case "os.listdir" | "os.scandir", folder:
                if self._asked_by_user():  # the import system lists folders whose other files do not matter
                    self._file(folder or ".", "listing")
            case "open" | "sqlite3.connect" | "ctypes.dlopen", path, *_:
                self._file(path)
            case event, *_ if self._asked_by_user():
                self._note("unseen", _UNSEEN[event])
                for word in values[2] if event == "subprocess.Popen" else ():
                    self._file(word)

    def _file(self, given: Any, kind: Kind = "path") -> None:
        # A relative path stays so: in another working folder it means another file.
        name = os.fsdecode(given) if Path.cwd() == self._home else str(Path(os.fsdecode(given)).absolute())
        if (owner := self._owner(name)) is None:
            self._note(kind, name)
        elif owner:
            self._note("library", owner)

    def _find_owner(self, name: str) -> str | None:
        """The library that a path belongs to: None if it is the user's, and "" if it does not count."""
        path = Path(name).resolve()
        library = library_of(path)
        if any(part.endswith(("__pycache__", ".egg-info")) for part in path.parts) or any(
            map(path.is_relative_to, self._ignored)
        ):
            return ""
        return None if library in self._packages else library

    def _variable(self, name: str) -> None:
        """Only if the user's code asks for it: libraries read many that differ from process to process."""
        caller = next(f for f in _callers() if f.f_globals.get("__name__") not in ("os", "collections.abc"))
        if self._is_users(caller):
            self._note("variable", name)

    def _asked_by_user(self) -> bool:
        """Whether the user's code is behind this, and not compsuite or the import of a library."""
        for frame in _callers():
            if str(frame.f_globals.get("__name__")).startswith(
                ("importlib", "_frozen_importlib", "compsuite.")
            ):
                return False
            if self._is_users(frame):
                return True
        return True

    def _is_users(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        is_plugin = str(frame.f_globals.get("__name__")).startswith("compsuite_plugin")
        return is_plugin or (not file.startswith("<frozen") and self._owner(file) is None)

    def _note(self, kind: Kind, name: str) -> None:
        if (kind, name) not in self._seen:
            self._seen.add((kind, name))
            # The runner looks up a library's version, once for all workers.
            taken.append(Note(kind, name) if kind == "library" else take_note(kind, name))


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals is not globals():
            yield frame
        frame = frame.f_back
