"""The centroid check on real signals whose source is known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..checks.centroid import check_centroid
from ..numerics.rates import Rate
from ..position.centroid import measure_centroid
from ..search.prepare import prepare
from ..views.fold import fold
from .data_folder import DataFolder, survey_ephemeris
from .output import Output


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


def outcomes(
    data: DataFolder, missions: tuple[str, ...] = ("kepler", "k2", "tess")
) -> pd.DataFrame:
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
