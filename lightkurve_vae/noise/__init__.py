"""The star's own variation and noise, learnt outside the transits."""
