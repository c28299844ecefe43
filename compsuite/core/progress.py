"""Progress bars on standard error. A worker process sends its progress to its parent instead."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

T = TypeVar("T")
Sink = Callable[[str, int, int], None]
WAITING = "waiting"
_SECONDS_BETWEEN_UPDATES = 0.1
_SECONDS_BETWEEN_LOG_LINES = 10.0


class _Bars:
    """The display: a bar for each unfinished piece of work. A log file gets a line now and then instead."""

    def __init__(self) -> None:
        self._display: Progress | None = None
        self._tasks: dict[str, TaskID] = {}
        self._logged: dict[str, float] = {}

    def __call__(self, label: str, done: int, total: int) -> None:
        if done >= total and label not in self._tasks:
            return
        display = self._display or self._open()
        if label not in self._tasks:
            self._tasks[label] = display.add_task(label, total=total)
            self._logged[label] = time.monotonic()
        display.update(self._tasks[label], completed=done, total=total)
        if done >= total:
            display.remove_task(self._tasks.pop(label))
        elif display.disable and time.monotonic() - self._logged[label] > _SECONDS_BETWEEN_LOG_LINES:
            self._logged[label] = time.monotonic()
            display.console.print(f"{label}: {done}/{total}", markup=False, highlight=False, soft_wrap=True)
        if not self._tasks:
            self.close()

    def _open(self) -> Progress:
        from rich import progress
        from rich.console import Console

        console = Console(stderr=True)
        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_interactive,
        )
        self._display.start()
        return self._display

    def close(self) -> None:
        if self._display is not None and not self._display.disable:
            self._display.stop()
        self._display = None
        self._tasks.clear()


_bars = _Bars()
_sink: Sink = _bars
_lock = threading.RLock()  # the garbage collector may end an abandoned `track` during an update


def redirect(sink: Sink) -> None:
    """Send this process's progress to `sink` from now on."""
    global _sink
    _sink = sink


def update(label: str, done: int, total: int) -> None:
    """Show that `done` of `total` steps are finished. The bar goes when they all are."""
    with _lock:
        _sink(label, done, total)


def waiting() -> None:
    """Tell the runner that a system is waiting for its turn elsewhere, so that its time limit starts afresh."""
    update(WAITING, 1, 1)


def close() -> None:
    """Remove the bars of work that will not finish."""
    with _lock:
        _bars.close()


def track(items: Collection[T], label: str) -> Iterator[T]:
    """Iterate over `items` with a progress bar."""
    shown = 0.0
    try:
        for done, item in enumerate(items):
            if time.monotonic() - shown > _SECONDS_BETWEEN_UPDATES:
                shown = time.monotonic()
                update(label, done, len(items))
            yield item
    finally:
        update(label, len(items), len(items))
