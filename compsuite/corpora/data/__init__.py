"""Data files that ship with the corpora."""
