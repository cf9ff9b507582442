"""Mandel-Agol transits: the model, its fit, simulation and injection."""
