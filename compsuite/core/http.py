"""What a server's headers say about when to ask again."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

LONGEST_WAIT = 600
"""The most seconds to wait. A command that is asked to wait longer stops, and says so."""


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds to wait, from `Retry-After` as a number or a date, or from OpenAI's `Retry-After-Ms`."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := unit * float(headers[name])):
                return max(0.0, seconds)
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
