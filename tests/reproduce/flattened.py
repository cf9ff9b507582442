"""Whether light curves that were flattened at their source are recognised, and their depths."""

from typing import Any

import pandas as pd

from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.transit.result import TransitFit
from lightkurve_vae.views.fold import fold

from .data_folder import DataFolder, survey_ephemeris
from .output import Output
from .rebuild.products import FLATTENED
from .verdicts import clear_signals

# A depth under this share of the catalogue's is badly cut.
_BADLY_CUT = 0.7


def measured(data: DataFolder, rows: pd.DataFrame) -> pd.DataFrame:
    """For each row: whether it was recognised, and the share of the catalogue's depth."""

    def outcome(row: Any) -> dict[str, Any]:
        signal = prepare(data.survey_curve(row.star), survey_ephemeris(row, refined=True))
        folded = fold(signal, "lightkurve")
        fit, depth = TransitFit.of(folded), row.depth_ppm * 1e-6
        sigma = abs(fit.depth - depth) / fit.depth_err
        return {"recognised": folded.was_flattened, "share": fit.depth / depth, "sigma": sigma}

    return pd.DataFrame(map(outcome, rows.itertuples()), index=rows.index)


def evaluate(data: DataFolder, output: Output) -> None:
    rows = clear_signals(data).query("label == 'planet' and split != 'train'")
    table, flattened = measured(data, rows), rows["product"] == FLATTENED
    groups = {
        "Flattened at the source": table[flattened],
        "Of those, badly cut": table[flattened & (table.share < _BADLY_CUT)],
        "Not flattened": table[~flattened],
    }
    output.table(
        "flattened",
        [
            {
                "Light curves": name,
                "Get the warning": Rate.of(group.recognised),
                "Median depth over the catalogue's": f"{group.share.median():.2f}",
                "Within 1 sigma of it": Rate.of(group.sigma < 1),
                "Within 3 sigma": Rate.of(group.sigma < 3),
            }
            for name, group in groups.items()
        ],
    )
