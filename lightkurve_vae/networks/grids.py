"""The bins of the views that the multi-view networks read. This needs no torch."""

import numpy as np

COARSE_BINS = 100
LOCAL_BINS = 64
# In durations, to each side.
LOCAL_REACH = 2.5
# Bin centres: of the coarse global view in periods, and of the local views in durations.
COARSE_GRID = (np.arange(COARSE_BINS) + 0.5) / COARSE_BINS - 0.5
LOCAL_GRID = ((np.arange(LOCAL_BINS) + 0.5) / LOCAL_BINS * 2 - 1) * LOCAL_REACH
# What the graphs in a model file call these views. The file format fixes it.
NAMES_IN_FILES = {"global_view": "whole", "local_views": "close"}
