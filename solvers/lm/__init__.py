"""Trigram language models: estimated from text, or read from an ARPA file."""
