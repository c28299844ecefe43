"""Corpora as one run sees them."""

from compsuite.matrix.data.dataset import Dataset
from compsuite.matrix.data.opening import metrics_for, open_dataset, open_datasets

__all__ = ["Dataset", "metrics_for", "open_dataset", "open_datasets"]
