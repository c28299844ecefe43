"""The `compsuite` command. Nothing is imported before `main` runs, so that an early Ctrl-C is caught too."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit 0 on success, 1 if some sentences or checks failed, 2 on bad input and 130 on Ctrl-C."""
    # A command makes many small objects and few cycles. Looking for cycles took an eighth of `score`'s time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    pressed = []

    def interrupt(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        from compsuite.cli.app import call

        code = call(sys.argv[1:] if arguments is None else arguments)
    except BaseException:
        if not pressed:  # a library that is being imported may turn Ctrl-C into any error
            raise
    finally:
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        print("compsuite: interrupted", file=sys.stderr)
    sys.exit(130 if pressed else code)
