"""The plots of the results."""
