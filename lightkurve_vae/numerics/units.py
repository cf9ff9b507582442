"""Conversions for the bare floats, in days, with which the arithmetic works."""

MINUTES_PER_DAY = 1440
