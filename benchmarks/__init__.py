"""Scripts that measure speed and memory. Run one from the checkout, as `python -m benchmarks.NAME`."""

import os

# Set before any library that reads them is imported: a figure is for one thread, unless a script asks for more.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
