"""The guards on meaning: which words of a sentence may stay only with which others."""
