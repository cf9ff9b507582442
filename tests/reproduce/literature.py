"""The posterior and the fitted period of real planets, beside their published values."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from lightkurve_vae.numerics.rates import Rate

from .data_folder import DataFolder, survey_ephemeris
from .output import Output
from .verdicts import clear_signals


def published(data: DataFolder) -> pd.DataFrame:
    """The clear planets with their published radius ratio: the archive's choice, or the KOI's."""
    planets = clear_signals(data).query("label == 'planet' and events > 1")
    papers = pd.read_csv(data.path / "tables" / "literature.csv").dropna(subset="pl_ratrorerr1")
    tess = planets[planets.mission == "tess"].merge(papers.drop(columns="split"), on="star")
    tess = tess[(tess.pl_orbper / tess.period_days - 1).abs() < 0.01]
    tess = tess.sort_values("default_flag").drop_duplicates("signal", keep="last")
    kois = pd.read_csv(data.path / "tables" / "kepler_validation.csv").drop(columns="star")
    kepler = planets.merge(kois, left_on="signal", right_on="koi")
    return pd.concat(
        [
            tess.assign(ratio=tess.pl_ratror, up=tess.pl_ratrorerr1, down=-tess.pl_ratrorerr2),
            kepler.assign(
                ratio=kepler.radius_ratio,
                up=kepler.radius_ratio_err1,
                down=-kepler.radius_ratio_err2,
            ),
        ]
    )


def differences(data: DataFolder, planets: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for row in planets.itertuples():
        others = data.survey[(data.survey.star == row.star) & (data.survey.signal != row.signal)]
        exclude = [survey_ephemeris(other, True) for other in others[others.dip_seen].itertuples()]
        with suppress(ValueError):
            report = data.survey_curve(row.star).vet(survey_ephemeris(row, True), exclude=exclude)
            ours = report.posterior(draws=1000).summary().loc["radius_ratio"]
            period, error = report.ephemeris.period.value, report.ephemeris.period_err
            miss = ours["median"] - row.ratio
            errors = (ours["lower_err"], row.up) if miss > 0 else (ours["upper_err"], row.down)
            yield {
                "star": row.star,
                "product": f"{row.mission}, {row.product}",
                "split": row.split,
                "ratio": ours["median"] / row.ratio,
                "sigma": miss / np.hypot(*errors),
                "period_sigma": np.nan
                if error is None
                else (period - row.period_days) / error.value,
                "warnings": tuple(report.warnings_by_topic),
            }


def evaluate(data: DataFolder, output: Output) -> None:
    table = pd.DataFrame(differences(data, published(data)))
    output.table(
        "posterior-literature",
        [
            {
                "Product": product,
                "Ours over theirs": f"{rows.ratio.median():.3f}",
                "Within 1 sigma": Rate.of(rows.sigma.abs() < 1),
                "Over 3 sigma off": Rate.of(rows.sigma.abs() > 3),
                "Period within 1 sigma": Rate.of(rows.period_sigma.dropna().abs() < 1),
            }
            for product, rows in [*table.groupby("product"), ("all", table)]
            if len(rows) >= 5
        ],
    )
