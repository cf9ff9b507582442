"""Attaches the public functions to lightkurve's classes as plain methods."""

from lightkurve import LightCurve, LightCurveCollection, TargetPixelFileCollection
from lightkurve.targetpixelfile import TargetPixelFile

from . import api
from .vetting.find_transits import find_transits

METHODS = (
    api.fold_global,
    api.fold_local,
    api.transit_likeness,
    api.to_vae_embedding,
    api.fit_transit,
    api.measure_transits,
    api.vet,
    api.find_ephemeris,
    find_transits,
)


def attach() -> None:
    for owner in (LightCurve, LightCurveCollection):
        for function in METHODS:
            setattr(owner, function.__name__, function)
    for owner in (TargetPixelFile, TargetPixelFileCollection):
        owner.vet = api.vet
