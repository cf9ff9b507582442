"""Answers lightkurve's searches from the data folder, for the tutorials and the manual."""

from itertools import pairwise
from types import SimpleNamespace

import lightkurve as lk
import numpy as np
from astropy.table import Table
from astroquery.mast import Catalogs
from reproduce.data_folder import DataFolder

FILES = {
    "TIC 38846515": "tess2018234235059-s0002-0000000038846515-0121-s_lc.fits",
    "TIC 25155310": "hlsp_tess-data-alerts_tess_phot_00025155310-s01_tess_v1_lc.fits",
}
CONES = {"TIC 270380593": "TOI465_tic_stars.csv"}
PIXELS = {"KIC 5562784": "kplr005562784-2011271113734_lpd-targ.fits.gz"}


def stand_in_for_mast(folder):
    def search_lightcurve(target, **_):
        if target in FILES:
            curves = [lk.read(folder / "files" / FILES[target])]
        elif target in CONES:
            curves = [DataFolder(folder).survey_curve(target)]
        else:
            lc = DataFolder(folder).light_curve(target)
            edges = [0, *np.flatnonzero(np.diff(lc.time.value) > 2) + 1, len(lc)]
            curves = [lc[start:stop] for start, stop in pairwise(edges)]
        return SimpleNamespace(
            download=lambda: curves[0], download_all=lambda: lk.LightCurveCollection(curves)
        )

    def search_targetpixelfile(target, **_):
        return SimpleNamespace(download=lambda: lk.read(folder / "pixels" / PIXELS[target]))

    Catalogs.query_object = lambda target, **_: Table.read(folder / "follow_up" / CONES[target])
    lk.search_lightcurve, lk.search_targetpixelfile = search_lightcurve, search_targetpixelfile
