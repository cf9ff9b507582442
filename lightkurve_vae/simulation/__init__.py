"""Simulated stars, injected transits and completeness."""
