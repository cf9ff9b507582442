"""Removing a star's own variation while keeping its transits."""
