"""Fitted radius ratios against the archive's, and their errors against injections."""

import numpy as np

from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.transit.model import with_depth
from lightkurve_vae.transit.result import TransitFit
from lightkurve_vae.views.fold import fold

from . import raw
from .data_folder import DataFolder
from .output import Output


def evaluate(data: DataFolder, output: Output) -> None:
    kois = data.kois.join(data.published[["radius_ratio", "impact"]], on="koi")
    kois = kois[(kois.split == "test") & (kois.koi_disposition == "CONFIRMED")]
    kois = kois[(kois.model_snr > 30) & (kois.impact < 0.8)]
    error = (
        np.array([TransitFit.of(one).radius_ratio for one in data.folds(kois)]) / kois.radius_ratio
        - 1
    )
    within, converged = [], []
    for _, made in raw.injections(data, ("test",), 200, snr=(15, 150)):
        fit = TransitFit.of(fold(made.signal, "lightkurve"))
        truth = with_depth(made.signal.period, made.signal.duration, made.depth, made.impact)
        within.append(abs(fit.radius_ratio - truth.radius_ratio) <= fit.radius_ratio_err)
        converged.append(fit.converged)
    typical = np.median(np.abs(error))
    measures = {
        f"Median distance to the archive's radius ratio ({len(kois)} planets)": f"{typical:.1%}",
        "Median signed difference": f"{np.median(error):+.1%}",
        "Injected radius ratios within the stated 1 sigma": str(Rate.of(within)),
        "Injected transits whose fit converged": str(Rate.of(converged)),
    }
    output.table("fits", [{"Measure": name, "Value": value} for name, value in measures.items()])
