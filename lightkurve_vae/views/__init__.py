"""Folding, binning, measuring dips, and the networks' inputs."""
