"""Many signals at once: lists, workers and result tables."""
