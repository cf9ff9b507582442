"""How often a search finds something in real light curves that hold no transit.

Inverting a curve keeps its noise and its variability, and turns the transits into bumps. Scrambling
it keeps its glitches, which mostly point down, and destroys whatever repeats.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from lightkurve_vae.ephemeris.blind import strongest
from lightkurve_vae.ephemeris.prepare import clean_curve
from lightkurve_vae.inputs.curves.curve import Curve, read_curve
from lightkurve_vae.numerics.arrays import median
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.search.limits import Limits
from lightkurve_vae.search.significance import FALSE_ALARMS, STATISTICS, false_alarm_probability
from lightkurve_vae.vetting.methods import Methods
from lightkurve_vae.vetting.recovery import PERIOD_TOLERANCE
from lightkurve_vae.vetting.system import System
from lightkurve_vae.vetting.verdict import CANDIDATE

from .data_folder import DataFolder, survey_ephemeris
from .output import Output
from .search import HELD_OUT

# Scrambling moves pieces of about this many days, and joins their ends over this many days.
_PIECE_DAYS, _END_DAYS = 3.0, 0.05
_GAP_DAYS = 0.5
# Catalogue durations and epochs are rough, so this many durations are cut out around each transit.
_WIDENING = 1.5
_LEVELS = (0.5, 0.1, 0.03, 0.01)


def inverted(curve: Curve, rng: np.random.Generator | None = None) -> Curve:
    return replace(
        curve,
        flux=np.maximum(2 * median(curve.flux) - curve.flux, 0.01),
        centroid=None,
        sap_flux=None,
    )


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
    return replace(
        curve, time=np.concatenate(times), flux=np.concatenate(fluxes), centroid=None, sap_flux=None
    )


KINDS: dict[str, Callable[[Curve, np.random.Generator], Curve]] = {
    "inverted": inverted,
    "scrambled": scrambled,
}


def bare_stars(data: DataFolder, splits: tuple[str, ...]) -> Iterator[tuple[pd.Series, Curve]]:
    """The first row of each survey star that is no binary, and its curve without the transits."""
    for star, rows in data.survey[data.survey.split.isin(splits)].groupby("star"):
        if (rows.label == "binary").any():
            continue
        wide = rows.assign(duration_hours=_WIDENING * rows.duration_hours)
        known = [survey_ephemeris(row, refined=True) for row in wide.itertuples()]
        # A few have next to nothing left.
        with suppress(ValueError):
            yield rows.iloc[0], clean_curve(data.survey_curve(star), known, None, None, False)


def is_known(data: DataFolder, star: str, period: float) -> bool:
    """Whether a period is that of one of the star's signals, or a low harmonic of it."""
    ratio = period / data.survey.period_days[data.survey.star == star].to_numpy()
    ratio = np.maximum(ratio, 1 / ratio)
    return bool(((np.abs(ratio / np.rint(ratio) - 1) < PERIOD_TOLERANCE) & (ratio < 3.5)).any())


def chances(data: DataFolder, splits: tuple[str, ...]) -> pd.DataFrame:
    """The false-alarm probability of the best peak, for each star and each kind of curve."""
    rng, rows = np.random.default_rng(0), []
    for row, curve in bare_stars(data, splits):
        for kind, make in KINDS.items():
            null = make(curve, rng)
            found, _, _, foreseen, _ = strongest(
                null, Limits.of(null, None, None), "lightkurve", False
            )
            # What is left of a real signal is no false alarm, and nor is the star's own pulsation.
            if (
                found
                and not foreseen
                and (found.single or not is_known(data, row.star, found.period))
            ):
                rows.append((row.mission, kind, found.false_alarm_probability))
    return pd.DataFrame(rows, columns=["mission", "kind", "chance"])


def inverted_candidates(data: DataFolder, splits: tuple[str, ...]) -> Rate:
    """The TESS stars in which `find_transits` finds a candidate, once they are inverted whole."""
    rows = data.survey[(data.survey.mission == "tess") & data.survey.split.isin(splits)]
    methods, outcomes = Methods.chosen(0.5, "kepler", "multiview", "default"), []
    for star in rows.star.unique():
        system = System.of(inverted(read_curve(data.survey_curve(star))), methods)
        outcomes.append(any(report.verdict == CANDIDATE for report in system))
    return Rate.of(outcomes)


def calibrate(data: DataFolder, output: Output) -> None:
    """The statistics for `search.significance`, from the train stars."""
    statistics = np.linspace(STATISTICS[0], 10 * STATISTICS[-1], 20_000)
    in_use = np.array([false_alarm_probability(statistic) for statistic in statistics])
    found = np.interp(-chances(data, ("train",)).chance, -in_use, statistics)
    rows = [
        {"Probability": str(level), "Measured": np.quantile(found, 1 - level), "In use": statistic}
        for level, statistic in zip(FALSE_ALARMS, STATISTICS, strict=True)
    ]
    output.table("search-calibration", rows, digits=1)


def evaluate(data: DataFolder, output: Output) -> None:
    found = chances(data, HELD_OUT)
    found["curves"] = found.kind + np.where(found.mission == "tess", " TESS", " Kepler and K2")
    groups = {**dict(list(found.groupby("curves"))), "all": found}
    output.table(
        "search-false-alarms",
        [
            {"Curves": name}
            | {f"Below {level}": str(Rate.of(part.chance < level)) for level in _LEVELS}
            for name, part in groups.items()
        ],
    )
    rate = inverted_candidates(data, HELD_OUT)
    output.table("search-inverted", [{"Curves": "inverted TESS", "A planet candidate": str(rate)}])
