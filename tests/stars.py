"""Plain stars for the search's tests, with each ingredient in view."""

import numpy as np
from helpers import curve

from lightkurve_vae.numerics.arrays import wrap
from lightkurve_vae.transit.model import with_depth

START = 1400.0


def sectors(numbers=(0,), minutes=10):
    elapsed = np.arange(0, 27.4, minutes / 1440)
    elapsed = elapsed[elapsed % 13.7 < 12.6]
    return np.concatenate([START + 27.4 * number + elapsed for number in numbers])


def dimmed(time, period, epoch, hours, depth):
    return with_depth(period, hours / 24, depth).flux(wrap(time - epoch, period))


def noisy(time, flux, seed=0, noise=4e-4, **meta):
    return curve(time, flux + np.random.default_rng(seed).normal(0, noise, len(time)), **meta)
