"""The libraries and the hardware of a run."""

import os
import platform
import re
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from compsuite.core.version import VERSION

_LIBRARIES = (
    "networkx nltk numba numpy ortools pandas pulp rouge-score scipy spacy torch transformers".split()
)


@cache
def library_versions() -> dict[str, str]:
    found = {
        name: each.version for name in _LIBRARIES for each in islice(metadata.distributions(name=name), 1)
    }
    return {"compsuite": VERSION, "python": platform.python_version()} | found


def hardware() -> dict[str, Any]:
    # On Linux, `platform.processor` gives only the architecture.
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.is_file() else None
    return {
        "platform": platform.platform(),
        "processor": model[1] if model else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }
