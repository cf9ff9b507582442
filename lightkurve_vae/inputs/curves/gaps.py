"""Where a light curve breaks. Across a long gap the flux level may have changed unseen."""

import numpy as np

from ...numerics.arrays import Floats, Ints

# In days, and the least and the most cadences that this may be.
LONG_GAP, _CADENCES = 0.3, (5, 2000)


def long_gap(cadence: Floats | float) -> Floats | float:
    return np.clip(LONG_GAP, _CADENCES[0] * cadence, _CADENCES[1] * cadence)


def run_edges(steps: Floats, cadence: float) -> Ints:
    """Run ``i`` holds the points from ``edges[i]`` up to ``edges[i + 1]``, with no long gap."""
    after = np.flatnonzero(steps > long_gap(cadence)) + 1
    return np.concatenate([[0], after, [len(steps) + 1]])
