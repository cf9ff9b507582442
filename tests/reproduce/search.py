"""How often a search with no ephemeris finds the known signals of real stars."""

import numpy as np
import pandas as pd

from lightkurve_vae.api import find_ephemeris
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.vetting.find_transits import find_transits
from lightkurve_vae.vetting.recovery import PERIOD_TOLERANCE

from .data_folder import DataFolder
from .output import Output

HELD_OUT = ("validation", "test")
_CLEAR_SNR = 13
_MISSIONS = {"tess": "TESS", "kepler": "Kepler", "k2": "K2"}


def clear_signals(data: DataFolder, splits: tuple[str, ...] = HELD_OUT) -> pd.DataFrame:
    """Each TESS star's strongest signal, if it is clear and happens twice or more."""
    rows = data.survey[(data.survey.mission == "tess") & data.survey.split.isin(splits)]
    rows = rows.sort_values("rough_snr", ascending=False).drop_duplicates("star")
    return rows[rows.dip_seen & (rows.rough_snr >= _CLEAR_SNR) & (rows.events >= 2)]


def right_periods(data: DataFolder, rows: pd.DataFrame) -> pd.Series:
    found = [find_ephemeris(data.survey_curve(star), progress=False) for star in rows.star]
    periods = [np.nan if each.single else each.period.value for each in found]
    return (periods / rows.period_days - 1).abs() < PERIOD_TOLERANCE


def planets_of_systems(data: DataFolder) -> pd.DataFrame:
    """Of the stars with several confirmed planets, those that show three or more transits.

    ``found`` says whether `find_transits` gave the period, and ``verdict`` what it made of it.
    """
    planets = data.survey[data.survey.label == "planet"]
    planets = planets[planets.groupby("star").star.transform("size") > 1]
    planets = planets[planets.dip_seen & (planets.events >= 3)].assign(verdict="")
    for star, rows in planets.groupby("star"):
        for report in find_transits(data.survey_curve(star), progress=False):
            right = (report.ephemeris.period.value / rows.period_days - 1).abs() < PERIOD_TOLERANCE
            planets.loc[rows.index[right], "verdict"] = report.verdict
    return planets.assign(found=planets.verdict != "")


def evaluate(data: DataFolder, output: Output) -> None:
    rows = clear_signals(data)
    right = right_periods(data, rows)
    kinds = {name.replace("_", " "): part for name, part in right.groupby(rows.label)}
    output.table(
        "search",
        [
            {"Catalogue's label": name, "Right period": str(Rate.of(part))}
            for name, part in {**kinds, "all": right}.items()
        ],
    )
    planets = planets_of_systems(data)
    groups = {_MISSIONS[name]: part for name, part in planets.groupby("mission")}
    groups |= {"all": planets, "validation and test": planets[planets.split.isin(HELD_OUT)]}
    output.table(
        "search-systems",
        [
            {
                "Stars": name,
                "Found": str(Rate.of(part.found)),
                "Found, and a planet candidate": str(Rate.of(part.verdict == "planet candidate")),
            }
            for name, part in groups.items()
        ],
    )
