"""The saved models that `model=bundled` opens, a folder each. Their cards are in docs/measurements/models.md."""
