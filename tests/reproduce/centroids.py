"""The centroid check on real signals whose source is known."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from lightkurve_vae.checks.centroid import check_centroid
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.curves.curve import Curve, read_curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.numerics.noise import white_noise
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.position.centroid import measure_centroid
from lightkurve_vae.transit.model import with_depth
from lightkurve_vae.views.fold import fold

from .data_folder import MISSIONS, DataFolder, survey_ephemeris
from .output import Output

_INJECTIONS, _INJECTED_SNR = 200, 30


def evaluate(data: DataFolder, output: Output) -> None:
    """All splits are used, since few signals are known to be off target."""
    rows = [
        {
            "Mission": mission,
            "Product": product,
            "Signals": kind,
            "Fail": str(Rate.of(group.outcome == "fail")),
            "Not tested": int((group.outcome == "not tested").sum()),
            "Fail without CROWDSAP": int((group.from_columns == "fail").sum()),
        }
        for (mission, product, kind), group in outcomes(data).groupby(
            ["mission", "product", "kind"]
        )
    ]
    output.table("centroids", rows)
    rows = []
    for mission in MISSIONS:
        hosts = _hosts(data, mission)
        for distance in (0, 1, 2):
            found = np.array(list(_injected(hosts, distance)))
            rows.append(
                {
                    "Mission": mission,
                    "Stars": len(hosts),
                    "Offset (pixels)": distance,
                    "Fail": str(Rate.of(found == "fail")),
                    "Not tested": str(Rate.of(found == "not tested")),
                }
            )
    output.table("centroids-injections", rows)


def outcomes(data: DataFolder, missions: tuple[str, ...] = MISSIONS) -> pd.DataFrame:
    """Each signal's kind, and its outcome with the header and from the columns alone."""
    rows = data.survey
    rows = rows[rows.dip_seen & rows.has_centroid & rows.off_target.notna()]
    rows = rows[rows.mission.isin(missions)]
    found = []
    for row in rows.itertuples():
        signal = prepare(data.survey_curve(row.star), survey_ephemeris(row, refined=True))
        stated = fold(signal, "lightkurve")
        bare = replace(stated, signal=replace(signal, curve=replace(signal.curve, meta={})))
        measured = measure_centroid(stated)
        found.append([check_centroid(one, measured).outcome for one in (stated, bare)])
    on_target = np.where(rows.label == "planet", "planets", "binaries on target")
    kind = np.where(rows.off_target.astype(bool), "off target", on_target)
    outcome, from_columns = np.transpose(found)
    return rows.assign(kind=kind, outcome=outcome, from_columns=from_columns)


def _hosts(data: DataFolder, mission: str) -> list[Curve]:
    """The stars with centroids that show no dip but a planet's, and whose flux can be read."""
    segments = pd.read_csv(data.path / "survey" / "segments.csv").dropna(subset="centroid")
    others = data.survey.star[data.survey.dip_seen & (data.survey.label != "planet")]
    hosts = []
    for name in sorted(set(segments.star[segments.mission == mission]) - set(others)):
        with suppress(ValueError):
            hosts.append(read_curve(data.survey_curve(name)))
    return hosts


def _injected(hosts: list[Curve], distance: float) -> Iterator[str]:
    """Dips ``distance`` pixels from the centre of light."""
    rng = np.random.default_rng(0)
    for number in rng.integers(len(hosts), size=_INJECTIONS):
        curve = hosts[number]
        assert curve.centroid is not None
        signal = Signal(curve, rng.uniform(1, 8), rng.choice(curve.time), rng.uniform(0.08, 0.16))
        shape = 1 - with_depth(signal.period, signal.duration, 0.01).observed(
            signal.phase, signal.cadence
        )
        lost = (shape * _INJECTED_SNR * white_noise(curve.flux) / np.linalg.norm(shape)).clip(
            0, 0.5
        )
        angle = rng.uniform(0, 2 * np.pi)
        shift = np.outer(lost / (1 - lost), [np.cos(angle), np.sin(angle)]) * distance
        dimmed = replace(curve, flux=curve.flux * (1 - lost), centroid=curve.centroid - shift)
        folded = fold(replace(signal, curve=dimmed), "lightkurve")
        yield check_centroid(folded, measure_centroid(folded)).outcome
