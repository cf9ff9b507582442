"""Detrending, folding and binning."""
