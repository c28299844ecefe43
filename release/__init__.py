"""Scripts that make what a release ships. Run one from the checkout, as `python -m release.NAME`."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
