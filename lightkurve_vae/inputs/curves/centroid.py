"""The centroid columns of a light curve."""

import numpy as np
from astropy.table import Table

from ...numerics.arrays import Floats
from ..quantities import unmasked

# lightkurve's name for each axis, and for the pointing's share of its motion.
_AXES = {"centroid_col": "pos_corr1", "centroid_row": "pos_corr2"}


def read_centroid(table: Table) -> Floats | None:
    """The column and row at each point in pixels, less the pointing where the table has it."""
    if not all(name in table.colnames and table[name].dtype.kind in "fiu" for name in _AXES):
        return None
    centroid = np.column_stack([unmasked(table[name]) for name in _AXES])
    for axis, name in enumerate(_AXES.values()):
        if name in table.colnames and np.isfinite(pointing := unmasked(table[name])).any():
            centroid[:, axis] -= pointing
    return centroid if np.isfinite(centroid).any() else None
