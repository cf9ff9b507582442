"""The LPP metric from unfolded light curves: real signals, injections and NASA's verdicts."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import pandas as pd
from astropy.table import Table
from matplotlib.figure import Figure

from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.lpp.likeness import TransitLikeness
from lightkurve_vae.lpp.map import LPPMap
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.simulation.plots import plot_completeness
from lightkurve_vae.views.dips import NoDataInTransit
from lightkurve_vae.views.fold import fold

from . import raw
from .data_folder import DataFolder
from .lpp_folds import nasa_map
from .output import Output
from .rebuild.synthetic import inverted

DETRENDERS = ("adaptive-median", "median", "penalized")


def passes(signal: Signal, detrend: str = "median", lpp_map: LPPMap | str = "kepler") -> bool:
    try:
        return TransitLikeness.of(fold(signal, detrend), LPPMap.load(lpp_map)).is_transit_like
    except NoDataInTransit:  # All of its transits lie in spoiled data.
        return False


def evaluate(data: DataFolder, output: Output) -> None:
    planets = raw.signals(data, raw.clear_planets(data))
    rough = [
        replace(
            planet, duration=planet.duration * factor, epoch=planet.epoch + shift * planet.duration
        )
        for planet, factor, shift in product(planets, (0.7, 1.3), (-0.1, 0.1))
    ]
    groups = {
        "Planets": planets,
        "The same, with a rough ephemeris": rough,
        "The same, upside down": [inverted(planet) for planet in planets],
        "Junk on full-mission stars": raw.signals(data, raw.full_mission_junk(data)),
    }
    output.table("lpp-raw", [_passing(name, signals) for name, signals in groups.items()])

    made = list(raw.injections(data, ("test",), 500))
    rows = []
    for mission in (*dict.fromkeys(mission for mission, _ in made), "pooled"):
        chosen = [injection for name, injection in made if mission in (name, "pooled")]
        rows.append(_passing(f"Injected, {mission}", [injection.signal for injection in chosen]))
    rows.append(
        _passing("The same ephemerides alone", [injection.control for _, injection in made])
    )
    output.table("lpp-injections", rows)

    wide = [
        {
            "snr": one.snr,
            "period": one.signal.period,
            "passed": passes(one.signal),
            "control_passed": passes(one.control),
        }
        for _, one in raw.injections(data, ("test",), 400, snr=(4, 50))
    ]
    figure = Figure((10, 4), layout="constrained")
    plot_completeness(Table(wide), figure.subplots(1, 2, sharey=True))
    output.plot("lpp-completeness", figure)
    _nasa_verdicts(data, output)


def _passing(name: str, signals: list[Signal]) -> dict[str, str]:
    rates = {
        f"Pass, {d}": str(Rate.of([passes(signal, d) for signal in signals])) for d in DETRENDERS
    }
    return {"Signals": name} | rates


def _nasa_verdicts(data: DataFolder, output: Output) -> None:
    nasa, rows = nasa_map(data), data.raw[data.raw.nasa_lpp.notna()]
    agrees = pd.Series(index=rows.index, dtype=object)
    for index in rows.index:
        # A long period may have no transit in the one quarter at hand.
        with suppress(ValueError):
            (signal,) = raw.signals(data, rows.loc[[index]])
            agrees[index] = passes(signal, lpp_map=nasa) == (rows.nasa_lpp[index] <= nasa.threshold)
    groups = {
        "On full-mission stars": rows.full_mission,
        "On other stars, with S/N over 15 in three transits": ~rows.full_mission & rows.clear,
        "On other stars, too faint in the quarters at hand": ~rows.full_mission & ~rows.clear,
    }
    output.table(
        "lpp-nasa",
        [
            {"Signals": name, "NASA's verdict": str(Rate.of(agrees[member].dropna()))}
            for name, member in groups.items()
        ],
    )
