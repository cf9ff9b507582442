"""One test of a signal per file. Each returns a `Check`."""
