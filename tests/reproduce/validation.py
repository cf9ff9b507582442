"""False-positive probabilities of real signals: beside VESPA's, and of known binaries."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import lightkurve_vae as lkv
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.vetting.methods import Methods

from .data_folder import DataFolder, survey_ephemeris
from .output import Output
from .probabilities import stars_of

_LIMIT = 0.01
_PIXEL = {"tess": 21.0, "kepler": 3.98, "k2": 3.98}
_STEADY_FPP = (1e-4, 0.5)


def kois(data: DataFolder) -> pd.DataFrame:
    """The confirmed planets, and the false positives on the target, that VESPA has judged."""
    vespa = pd.read_csv(data.path / "tables" / "kepler_validation.csv").set_index("koi")
    rows = data.kois.join(
        vespa[["kepmag", "ra", "dec", "vespa_fpp", "vespa_radius_arcsec"]], on="koi"
    )
    rows = rows.dropna(subset=["vespa_fpp", "vespa_radius_arcsec"])
    elsewhere = rows[["koi_fpflag_nt", "koi_fpflag_co", "koi_fpflag_ec"]].any(axis=1)
    false = (rows.koi_disposition == "FALSE POSITIVE") & ~elsewhere
    return rows[(rows.koi_disposition == "CONFIRMED") | false].assign(false=false)


def judged_koi(data: DataFolder, row: Any, star: lkv.Star) -> dict[str, float]:
    """Empty where validation refuses."""
    signal = data.folded_signal(row)
    meta = {"MISSION": "Kepler", "KEPMAG": row.kepmag, "RA": row.ra, "DEC": row.dec}
    signal = replace(signal, curve=replace(signal.curve, meta=meta))
    with suppress(ValueError):
        report = lkv.Report.of(signal, Methods.chosen(0.5, "kepler", "multiview", None), star)
        found = report.validate(exclusion_radius=row.vespa_radius_arcsec)
        again = report.validate(exclusion_radius=row.vespa_radius_arcsec, seed=1)
        return {"p_binary": found.p_binary, "fpp": found.fpp, "again": again.fpp}
    return {}


def judged_kois(data: DataFolder, rows: pd.DataFrame) -> pd.DataFrame:
    pairs = zip(rows.itertuples(), stars_of(data, rows), strict=True)
    return rows.join(pd.DataFrame((judged_koi(data, *pair) for pair in pairs), rows.index))


def seed_changes(table: pd.DataFrame) -> pd.Series:
    """The factor, at least 1, by which another seed changes each FPP that matters."""
    rows = table[table.fpp.between(*_STEADY_FPP)]
    return np.exp(np.log(rows.again / rows.fpp).abs())


def judged_impostor(data: DataFolder, row: Any) -> dict[str, Any]:
    with suppress(ValueError):
        report = data.survey_curve(row.star).vet(survey_ephemeris(row))
        found = report.validate(exclusion_radius=_PIXEL[row.mission])
        return {
            "validated": found.validated,
            "unpinned": report.validate().validated,
            "fpp": found.fpp,
        }
    return {"validated": False, "unpinned": False}


def judged_impostors(data: DataFolder, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.join(
        pd.DataFrame((judged_impostor(data, row) for row in rows.itertuples()), rows.index)
    )


def beside_vespa(data: DataFolder, output: Output) -> None:
    table = judged_kois(data, kois(data).query("split != 'train'"))
    groups = {"Confirmed planets": ~table.false, "False positives on the target": table.false}
    changes = seed_changes(table)
    rows = [
        {
            "Signals": name,
            "Ours": Rate.of(table.p_binary[own] < _LIMIT),
            "VESPA's": Rate.of(table.vespa_fpp[own] < _LIMIT),
            "No answer": Rate.of(table.p_binary[own].isna()),
        }
        for name, own in groups.items()
    ]
    output.table("validation-vespa", rows)
    steady = {"Under 10%": Rate.of(changes < 1.1), "The most": f"{changes.max() - 1:.0%}"}
    output.table("validation-seeds", [steady])


def impostors(data: DataFolder, output: Output) -> None:
    rows = data.survey[data.survey.label.isin(["binary", "false_positive"]) & data.survey.dip_seen]
    table = judged_impostors(data, rows)
    table["stars"] = np.where(table.split == "train", "train", "outside train")
    table["place"] = np.where(table.off_target.eq(True), "known to be off target", "other")
    output.table(
        "validation-impostors",
        [
            dict(zip(("Stars", "Label", "Source"), names, strict=True))
            | {"Validated": Rate.of(own.validated), "With no radius": Rate.of(own.unpinned)}
            for names, own in table.groupby(["stars", "label", "place"])
        ],
    )
    print(table[table.validated][["star", "split", "label", "off_target", "fpp", "comment"]])
