"""Transit times and refined ephemerides: on injections, on real planets, and on nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from lightkurve_vae.api import vet
from lightkurve_vae.ephemeris.settle import settle
from lightkurve_vae.numerics.arrays import wrap
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.transit.measurement import Measurement
from lightkurve_vae.transit.transits import Transits
from lightkurve_vae.vetting.methods import Methods
from lightkurve_vae.vetting.report import Report
from lightkurve_vae.vetting.verdict import CANDIDATE, SINGLE, WRONG_PERIOD

from . import raw
from .data_folder import DataFolder, survey_ephemeris
from .output import Output

HELD_OUT = ("validation", "test")
CLEAR_SNR = 13


def injected_misses(
    data: DataFolder, splits: tuple[str, ...], per_mission: int
) -> Iterator[dict[str, object]]:
    """How many of their stated errors the measured times and periods lie from the truth."""
    rng = np.random.default_rng(0)
    for mission, made in raw.injections(data, splits, per_mission, snr=(10, 100)):
        truth = made.signal
        given = truth.moved(rng.uniform(-0.1, 0.1) * truth.duration, 0)
        measured = settle(Measurement(given, "lightkurve"))
        transits, fitted = Transits.of(measured, measured.signal), measured.signal
        late = wrap(transits.predicted + transits.o_minus_c - truth.epoch, truth.period)
        yield {
            "mission": mission,
            "snr": made.snr,
            "times": (late / transits.time_err)[transits.used],
            "period": (fitted.period - truth.period) / (fitted.period_err or np.nan),
        }


def real_planets(data: DataFolder, splits: tuple[str, ...]) -> pd.DataFrame:
    """Confirmed planets with a clear dip, vetted at the catalogue's ephemeris."""
    rows = data.survey.query("label == 'planet' and dip_seen and rough_snr >= @CLEAR_SNR")
    found = []
    for row in rows[rows.split.isin(splits)].itertuples():
        report = vet(data.survey_curve(row.star), survey_ephemeris(row))
        assert report.transits is not None
        fitted = report.transits.ephemeris
        error = np.nan if fitted.period_err is None else fitted.period_err.value
        found.append(
            {
                "mission": row.mission,
                "miss": abs(fitted.period.value - row.period_days) / error,
                "alarm": report.verdict == WRONG_PERIOD
                or bool({"odd_even", "odd_even_timing"} & set(report.flags)),
            }
        )
    return pd.DataFrame(found)


def random_verdicts(data: DataFolder, per_mission: int, refine: bool) -> pd.Series:
    """Of ephemerides at which nothing was injected, on stars without their known signals."""
    methods = replace(Methods.chosen(0.5, "kepler", "multiview", "default"), refine=refine)
    verdicts = []
    for _, made in raw.injections(data, HELD_OUT, per_mission):
        with suppress(ValueError):
            verdicts.append(Report.of(made.control, methods).verdict)
    return pd.Series(verdicts)


def evaluate(data: DataFolder, output: Output) -> None:
    injected = pd.DataFrame(injected_misses(data, ("test",), 300))
    output.table(
        "transit-times",
        [
            {
                "Stars": name,
                "Times within 1 sigma": str(Rate.of(np.abs(np.concatenate([*rows.times])) < 1)),
                "Periods within 1 sigma": str(Rate.of(rows.period.dropna().abs() < 1)),
                "Periods within 3 sigma": str(Rate.of(rows.period.dropna().abs() < 3)),
            }
            for name, rows in [*injected.groupby("mission"), ("pooled", injected)]
        ],
    )
    measures = {}
    for name, splits in (("outside train", HELD_OUT), ("in train", ("train",))):
        planets = real_planets(data, splits)
        misses = planets.miss[planets.mission == "tess"].dropna()
        measures[f"TESS periods within 3 sigma of the catalogue's, {name}"] = Rate.of(misses < 3)
        measures[f"Planets that fail an odd-even check or get 'wrong period', {name}"] = Rate.of(
            planets.alarm
        )
    for name, refine in (("held as given", False), ("refined", True)):
        verdicts = random_verdicts(data, 334, refine)
        for verdict in (CANDIDATE, SINGLE):
            measures[f"Random ephemerides, {name}: '{verdict}'"] = Rate.of(verdicts == verdict)
    output.table("transit-checks", [{"Measure": k, "Value": str(v)} for k, v in measures.items()])
