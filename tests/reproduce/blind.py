"""What a user gets from a raw light curve with no ephemeris, and how much that rests on chance."""

from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from lightkurve import LightCurveCollection

from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.vetting.methods import Methods
from lightkurve_vae.vetting.recovery import PERIOD_TOLERANCE
from lightkurve_vae.vetting.system import System
from lightkurve_vae.vetting.verdict import CANDIDATE

from .data_folder import DataFolder
from .output import Output
from .verdicts import clear_signals


def candidates(curves: LightCurveCollection) -> list[float]:
    """The periods of the planet candidates."""
    try:
        curve = read_curve(curves)
    except ValueError:  # A few of the survey's files do not say what unit their flux is in.
        return []
    found = System.of(curve, Methods.chosen(0.5, "kepler", "multiview", "default"))
    return [report.ephemeris.period.value for report in found if report.verdict == CANDIDATE]


def without_first_point(curves: LightCurveCollection) -> LightCurveCollection:
    first, *rest = sorted(curves, key=lambda lc: lc.time[0].jd)
    return LightCurveCollection([first[1:], *rest])


def with_and_without_first_point(curves: LightCurveCollection) -> tuple[list[float], list[float]]:
    return candidates(curves), candidates(without_first_point(curves))


def is_among(period: float, periods: list[float]) -> bool:
    return any(abs(other / period - 1) < PERIOD_TOLERANCE for other in periods)


def quiet_field(data: DataFolder) -> pd.DataFrame:
    return data.field[~data.field.chosen_for_planets & (data.field.known_signals == 0)]


def evaluate(data: DataFolder, output: Output) -> None:
    found, changed, stars = {}, [], data.survey.star.unique()
    jobs = (delayed(with_and_without_first_point)(data.survey_curve(star)) for star in stars)
    for star, (first, again) in zip(stars, Parallel(n_jobs=-1)(jobs), strict=True):
        found[star] = first
        changed += [not is_among(period, again) for period in found[star]]
        changed += [True for period in again if not is_among(period, found[star])]
    clear = clear_signals(data).query("mission == 'tess'")
    clear = clear.assign(
        passed=[is_among(x.period_days, found[x.star]) for x in clear.itertuples()]
    )
    planets, others = clear[clear.label == "planet"], clear[clear.label != "planet"]
    field = [bool(candidates(data.survey_curve(star))) for star in quiet_field(data).star]
    outside, repeats = planets.split != "train", planets.events > 1
    measures: dict[str, Any] = {
        "Clear TESS planets outside train that end as candidates": planets.passed[
            outside & repeats
        ],
        "The same, test alone": planets.passed[(planets.split == "test") & repeats],
        "The same, train": planets.passed[~outside & repeats],
        "Outside train, with those of one transit": planets.passed[outside],
        "Clear TESS binaries and false positives outside train that do": others.query(
            "split != 'train'"
        ).passed,
        "Field stars with no known signal that get a candidate": field,
        "Candidates of the survey that come or go when a star's first point is dropped": changed,
    }
    output.table("blind", [{"Measure": k, "Value": str(Rate.of(v))} for k, v in measures.items()])
