"""Planets injected into real pulsators and fast rotators."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from lightkurve import LightCurve
from scipy.ndimage import median_filter

import lightkurve_vae as lkv
from lightkurve_vae.numerics.arrays import scatter, wrap
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.transit.model import typical_duration, with_depth
from lightkurve_vae.vetting.recovery import PERIOD_TOLERANCE
from lightkurve_vae.vetting.verdict import CANDIDATE
from lightkurve_vae.views.dips import NoDataInTransit

from .data_folder import DataFolder, ephemeris
from .output import Output

# A star's scatter about a median over this many days is over this many times its white noise.
_MEDIAN_DAYS, _OVER_WHITE_NOISE = 0.5, 4
_LEAST_DEPTH, _LEAST_SNR, _PERIODS, _IMPACT = 1e-3, 40, (1.5, 8), 0.3
# Second differences overstate the noise of the wildest stars, and would ask for stellar eclipses.
_MOST_DEPTH = 0.02
_DRAWS = 2


def white_noise(flux: np.ndarray) -> float:
    """By second differences, since these stars change much from one point to the next."""
    return scatter(np.diff(flux, 2)) / np.sqrt(6)


def variable_stars(data: DataFolder) -> Iterator[tuple[Any, LightCurve]]:
    """Those with one quarter, campaign or sector, without their known transits and eclipses."""
    for row in data.stars.itertuples():
        points = data.points(row.star)
        flux, cadence = points.flux.to_numpy(float), points.time.diff().median()
        if points.segment.nunique() > 1:
            continue
        smooth = median_filter(flux, int(_MEDIAN_DAYS / cadence) | 1, mode="nearest")
        if scatter(flux - smooth) > _OVER_WHITE_NOISE * white_noise(flux):
            yield row, data.light_curve(row.star)


def injected(lc: LightCurve, rng: np.random.Generator) -> tuple[LightCurve, lkv.Ephemeris, float]:
    """The curve with a planet, its ephemeris and its depth."""
    time, flux = lc.time.value, lc.flux.value
    period = rng.uniform(*_PERIODS)
    epoch, duration = time[0] + rng.uniform(0, period), float(typical_duration(period))
    phase, exposure = wrap(time - epoch, period), float(np.median(np.diff(time)))

    def dimmed(depth: float) -> np.ndarray:
        return with_depth(period, duration, depth, _IMPACT).observed(phase, exposure)

    snr = np.linalg.norm(1 - dimmed(_LEAST_DEPTH)) / white_noise(flux)
    depth = min(_LEAST_DEPTH * max(_LEAST_SNR / snr, 1), _MOST_DEPTH)
    return lc * dimmed(depth), lkv.Ephemeris(period, epoch, duration), depth


def outcome(data: DataFolder, row: Any, lc: LightCurve, draw: int, blind: bool) -> dict[str, Any]:
    known = data.raw[(data.raw.star == row.star) & (data.raw.kind == "transit")]
    exclude = [ephemeris(signal) for signal in known.itertuples()]
    planet, truth, depth = injected(lc, np.random.default_rng([draw, row.Index]))
    found = {"star": row.star, "split": row.split, "depth": depth, "verdict": "", "control": ""}
    # A planet whose transits all fall in gaps, or in spoiled data, counts as a miss.
    with suppress(NoDataInTransit):
        report = planet.vet(truth, exclude=exclude)
        found |= {"verdict": report.verdict, "kept": report.fit.depth / depth}
        found["control"] = lc.vet(truth, exclude=exclude).verdict
    for other in planet.find_transits(exclude=exclude, progress=False) if blind else ():
        if abs(other.ephemeris.period / truth.period - 1) < PERIOD_TOLERANCE:
            found["blind"] = other.verdict
    return {"blind": "", "kept": np.nan} | found


def rates(table: pd.DataFrame) -> dict[str, Rate]:
    return {
        "Candidate, with the ephemeris": Rate.of(table.verdict == CANDIDATE),
        "Depth within 20%": Rate.of((table.kept - 1).abs() < 0.2),
        "Candidate, without it": Rate.of(table.blind == CANDIDATE),
        "Candidate, with nothing injected": Rate.of(table.control == CANDIDATE),
    }


def evaluate(data: DataFolder, output: Output) -> None:
    table = pd.DataFrame(
        outcome(data, row, lc, draw, blind=True)
        for row, lc in variable_stars(data)
        for draw in range(_DRAWS)
    )
    groups = {"all": table, "test alone": table[table.split == "test"]}
    output.table("variable-stars", [{"Stars": name} | rates(rows) for name, rows in groups.items()])
