"""The bins of the views that the multi-view networks read. This needs no torch."""

import numpy as np

WHOLE_BINS = 100
CLOSE_BINS = 64
CLOSE_REACH = 2.5
# Bin centres: of the whole view in periods, and of the close ones in durations.
WHOLE_GRID = (np.arange(WHOLE_BINS) + 0.5) / WHOLE_BINS - 0.5
CLOSE_GRID = ((np.arange(CLOSE_BINS) + 0.5) / CLOSE_BINS * 2 - 1) * CLOSE_REACH
