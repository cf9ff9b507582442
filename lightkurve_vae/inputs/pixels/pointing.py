"""The light that a moving telescope shifts between pixels."""

import numpy as np

from ...numerics.arrays import Floats, Ints

# A cubic follows a pixel's light over a roll of about a pixel, given this many frames a term.
_POINTING_DEGREE, _FRAMES_PER_TERM = 3, 20


def moved_light(flux: Floats, pointing: Floats, sample: Ints) -> Floats:
    """The light that the recorded pointing moves, as K2's roll does.

    It is fitted to the steps after the frames in ``sample``, which slow changes do not reach.
    """
    x, y = (pointing - pointing.mean(0)).T
    powers = [
        (degree - n, n) for degree in range(1, _POINTING_DEGREE + 1) for n in range(degree + 1)
    ]
    terms = np.column_stack([x**i * y**j for i, j in powers])[:, : len(sample) // _FRAMES_PER_TERM]
    moves, changes = (values[sample + 1] - values[sample] for values in (terms, flux))
    return terms @ np.linalg.lstsq(moves, changes, rcond=None)[0]
