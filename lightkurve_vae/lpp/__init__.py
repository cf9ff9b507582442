"""The Locality Preserving Projections metric of Thompson et al. (2015)."""
