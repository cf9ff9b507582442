"""A static site of a run: one page for each signal, and an index that ranks them."""
