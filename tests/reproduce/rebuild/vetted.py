"""The survey's labelled signals as `vet` hands them to the classifiers, for their calibration."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from lightkurve_vae.classifier.inputs import classifier_inputs
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.numerics.arrays import Ints
from lightkurve_vae.training.examples import Example, Examples
from lightkurve_vae.vetting.findings import examine, position_by
from lightkurve_vae.vetting.methods import Methods

from ..data_folder import DataFolder, survey_ephemeris


def vetted_examples(data: DataFolder) -> Examples:
    """Of ``train`` and ``validation``."""
    return Examples.of(_vetted(data))


def _vetted(data: DataFolder) -> Iterator[Example]:
    methods = Methods.chosen(0.5, "kepler", "multiview", "default", results="fit")
    labelled = data.survey.label.isin(["planet", "binary", "false_positive"])
    rows = data.survey[labelled & data.survey.dip_seen & (data.survey.split != "test")]
    for row in rows.itertuples():
        with suppress(ValueError):
            signal = prepare(data.survey_curve(row.star), survey_ephemeris(row))
            found, measured = examine(signal, methods)
            if found.tests.present:
                known = row._asdict() | {"position": position_by(found.checks)}
                yield classifier_inputs(measured.fold, found.star), known


def parts_by_star(stars: pd.Series, count: int) -> Ints:
    """Number the rows by part, so that no star is in two."""
    return pd.factorize(stars)[0] % count
