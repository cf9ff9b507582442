"""Probabilities and the verdict on a signal."""
