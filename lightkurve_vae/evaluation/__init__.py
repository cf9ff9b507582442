"""Measuring the models against the papers. Needs the ``train`` extra."""
