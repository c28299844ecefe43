"""Compressing raw text: from a line to sentences, guards and budgets, and back to a line."""
