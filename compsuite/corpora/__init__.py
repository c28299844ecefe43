"""Corpora: where each comes from, and how its files become examples."""
