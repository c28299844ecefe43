"""Scores on tokens and output bigrams, for a back end to decode exactly."""
