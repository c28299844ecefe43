"""The time limit of a request, which does not run while the request waits in the server's queue.

No server tells when it starts on a request. So only our oldest request is timed, and its time starts afresh when
another ends that may have been ahead of it. The workers of one machine learn of each other's through a file.
"""

import asyncio
import struct
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from compsuite.core.cache import cache_folder, digest

T = TypeVar("T")
_TIMES = struct.Struct("dd")  # when the request that ended last was sent, and when it ended
_OVERTAKING = 1.0  # requests that are sent within so many seconds may arrive in any order


def polling_interval(limit: float) -> float:
    return min(1.0, limit / 10)


class Clock:
    """The timer of all requests to one server."""

    def __init__(self, url: str) -> None:
        self._waiting: list[asyncio.Task[Any]] = []
        self._last_end = 0.0
        self._file = cache_folder("servers") / digest(url)
        with suppress(OSError):
            self._file.touch()

    async def limited(self, request: Coroutine[Any, Any, T], limit: float) -> T:
        task, sent = asyncio.create_task(request), time.time()
        self._waiting.append(task)
        start = sent
        try:
            while not (await asyncio.wait([task], timeout=polling_interval(limit)))[0]:
                start = max(start, self._last_end, self._last_end_ahead_of(sent))
                if task is self._waiting[0] and time.time() - start > limit:
                    raise TimeoutError(f"no answer in {limit:g} s; raise --timeout")
            return task.result()
        finally:
            task.cancel()
            self._waiting.remove(task)
            self._last_end = time.time()
            with suppress(OSError), self._file.open("r+b") as stream:  # truncating would wait for the disk
                stream.write(_TIMES.pack(sent, self._last_end))

    def _last_end_ahead_of(self, sent: float) -> float:
        with suppress(OSError, struct.error):
            theirs, end = _TIMES.unpack(self._file.read_bytes())
            if theirs < sent + _OVERTAKING:
                return min(end, time.time())
        return 0.0
