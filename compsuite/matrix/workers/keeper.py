"""The process between the runner and a worker. However either of those ends, it leaves nothing running.

A worker cannot do this itself: it may be stuck in native code, or already dead.
"""

import ctypes
import os
import select
import shutil
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_POLL_MILLISECONDS = 20


def kill_descendants(process: psutil.Process) -> bool:
    """Kill all that a process started. False if there was nothing."""
    children = process.children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    return bool(children)


def main() -> NoReturn:
    """Run the worker's command, and then clear its temporary folder. A fork without exec is unsafe on macOS."""
    if sys.platform == "linux":
        # Adopt the children of a dead worker, even those in a session of their own.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    stopped: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, frame: stopped.append(number))
    scratch, *command = sys.argv[2:]
    worker = os.posix_spawn(command[0], command, os.environ, setpgroup=0)
    os.close(1)
    # The runner holds the other end of standard input, which hangs up even if it is killed outright.
    runner = select.poll()
    runner.register(0, select.POLLHUP)
    ended = status = 0
    while not (ended or stopped or runner.poll(_POLL_MILLISECONDS)):
        ended, status = os.waitpid(worker, os.WNOHANG)
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    with suppress(ChildProcessError):
        while kill_descendants(psutil.Process()):
            os.wait()
    shutil.rmtree(scratch, ignore_errors=True)
    code = os.waitstatus_to_exitcode(status)
    os._exit(code if code >= 0 else 128 - code)
