"""Metrics that run a pretrained model."""
