"""The signals on unfolded light curves that several evaluations share."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.simulation.injection import Injection, inject, log_uniform, random_ephemeris

from .data_folder import DataFolder, ephemeris
from .rebuild.synthetic import hosts

SNR_RANGE = (15, 40)


def signals(data: DataFolder, rows: pd.DataFrame) -> list[Signal]:
    """With default settings: the star's other signals stay in."""
    return [prepare(data.light_curve(row.star), ephemeris(row)) for row in rows.itertuples()]


def clear_planets(data: DataFolder) -> pd.DataFrame:
    return data.raw[data.raw.planet & data.raw.clear]


def full_mission_junk(data: DataFolder) -> pd.DataFrame:
    return data.raw[(data.raw.kind == "junk") & data.raw.full_mission]


def injections(
    data: DataFolder,
    splits: tuple[str, ...],
    per_mission: int,
    snr: tuple[float, float] = SNR_RANGE,
) -> Iterator[tuple[str, Injection]]:
    """Planets with three or more transits, at 0.7 days up to a third of the data's span."""
    rng, stars = np.random.default_rng(0), hosts(data, splits)
    stars["kepler"] += stars.pop("kepler, full mission", [])
    for mission, curves in stars.items():
        done = 0
        while done < per_mission:
            curve, injection = curves[rng.integers(len(curves))], None
            # Some stars have too little data left for three transits.
            with suppress(ValueError):
                injection = inject(
                    *random_ephemeris(curve, (0.7, curve.span / 3), rng), snr=log_uniform(snr, rng)
                )
            if injection and injection.snr > 0.95 * snr[0]:
                done += 1
                yield mission, injection
