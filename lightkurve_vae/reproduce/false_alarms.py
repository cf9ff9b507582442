"""How often a search finds something in real light curves that hold no transit.

Inverting a curve keeps its noise and its variability, and turns the transits into bumps. Scrambling
it keeps its glitches, which mostly point down, and destroys whatever repeats.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ..inputs.curve import Curve
from ..numerics.arrays import median
from ..search.prepare import clean_curve
from .data_folder import DataFolder, survey_ephemeris

# Scrambling moves pieces of about so many days, and joins their ends over so many days.
_PIECE_DAYS, _END_DAYS = 3.0, 0.05
_GAP_DAYS = 0.5
# Catalogue durations and epochs are rough, so this many durations are cut out around each transit.
_WIDENING = 1.5


def inverted(curve: Curve, rng: np.random.Generator) -> Curve:
    return replace(curve, flux=np.maximum(2 * median(curve.flux) - curve.flux, 0.01), centroid=None)


def scrambled(curve: Curve, rng: np.random.Generator) -> Curve:
    """Each stretch between gaps is cut into pieces, which are shuffled and joined without steps."""
    gaps = np.flatnonzero(np.diff(curve.time) > _GAP_DAYS) + 1
    end, times, fluxes = max(round(_END_DAYS / curve.cadence), 3), [], []
    for time, flux in zip(np.split(curve.time, gaps), np.split(curve.flux, gaps), strict=True):
        cuts = np.sort(rng.choice(len(time), int(np.ptp(time) / _PIECE_DAYS) + 1))
        steps = np.diff(time, prepend=time[0] - curve.cadence)
        pieces = [rows for rows in np.split(np.arange(len(time)), cuts) if len(rows)]
        pieces = [pieces[number] for number in rng.permutation(len(pieces))]
        joined = [flux[pieces[0]]]
        for rows in pieces[1:]:
            joined.append(flux[rows] * median(joined[-1][-end:]) / median(flux[rows[:end]]))
        times.append(time[0] - curve.cadence + np.cumsum(steps[np.concatenate(pieces)]))
        fluxes.append(np.concatenate(joined))
    return replace(curve, time=np.concatenate(times), flux=np.concatenate(fluxes), centroid=None)


KINDS: dict[str, Callable[[Curve, np.random.Generator], Curve]] = {
    "inverted": inverted,
    "scrambled": scrambled,
}


def bare_stars(data: DataFolder, splits: tuple[str, ...]) -> Iterator[tuple[pd.Series, Curve]]:
    """Each survey star's first row, and its curve without the known transits."""
    for star, rows in data.survey[data.survey.split.isin(splits)].groupby("star"):
        wide = rows.assign(duration_hours=_WIDENING * rows.duration_hours)
        known = [survey_ephemeris(row, refined=True) for row in wide.itertuples()]
        # A close binary has next to nothing left.
        with suppress(ValueError):
            yield rows.iloc[0], clean_curve(data.survey_curve(star), known, None, None, False)
