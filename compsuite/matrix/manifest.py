"""A run's record of what it ran, on which data, and where."""

import os
import platform
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil

from compsuite.matrix.caching.code import library_versions
from compsuite.metrics.definitions import Metric


def manifest(
    experiment: dict[str, Any],
    corpora: dict[str, Any],
    systems: dict[str, Any],
    metrics: Mapping[str, Metric],
) -> dict[str, Any]:
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "experiment": experiment,
        "corpora": corpora,
        "systems": systems,
        "metrics": {name: metric.record() for name, metric in metrics.items()},
        "inputs": [],
        "libraries": library_versions(),
        "hardware": _hardware(),
    }


def absolute(inputs: Iterable[Path]) -> list[str]:
    """A manifest's `inputs`, by which `report` knows them from any folder."""
    return sorted({str(path.resolve()) for path in inputs})


def _hardware() -> dict[str, Any]:
    return {
        "platform": platform.platform(),
        "processor": _processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }


def _processor() -> str:
    """On Linux, `platform.processor` gives only the architecture."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.is_file() else None
    return model[1] if model else platform.processor() or platform.machine()
