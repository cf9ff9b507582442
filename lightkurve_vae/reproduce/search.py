"""How often a search with no ephemeris finds the right period."""

import pandas as pd

from ..api import find_ephemeris
from ..numerics.rates import Rate
from .data_folder import DataFolder
from .output import Output

TOLERANCE = 0.01


def strongest_planets(data: DataFolder) -> pd.DataFrame:
    raw = data.raw
    strongest = raw.rough_snr == raw.groupby("star").rough_snr.transform("max")
    return raw[strongest & raw.planet & raw.clear & (raw.rough_snr > 20)]


def evaluate(data: DataFolder, output: Output) -> None:
    planets = strongest_planets(data)
    found = [
        find_ephemeris(data.light_curve(star), progress=False).period.value for star in planets.star
    ]
    right = (found / planets.period_days - 1).abs() < TOLERANCE
    groups = {**dict(list(right.groupby(planets.mission))), "pooled": right}
    output.table(
        "search", [{"Mission": name, "Right period": str(Rate.of(x))} for name, x in groups.items()]
    )
