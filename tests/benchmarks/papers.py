"""The posterior beside juliet, and validation beside TRICERATOPS, in CPU seconds on one core.

    python -m tests.benchmarks.papers DATA PYTHON

PYTHON is the interpreter of an environment with juliet and triceratops, which need NumPy 1.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import lightkurve as lk
import numpy as np
import pandas as pd

import lightkurve_vae as lkv

from ..reproduce.data_folder import DataFolder
from ..reproduce.long_chain import FILES, vetted_file
from .run import four_year_planets, ms, show

TOI_PERIODS = {"TOI465_01": 3.836169, "TOI411_02": 4.040051}
# Each reads its data from the file that is its first argument, and prints its seconds last.
JULIET = """
import sys, time, numpy as np, juliet
days, flux, error = np.loadtxt(sys.argv[1]).T
period, epoch = map(float, sys.argv[2:])
priors = {
    "P_p1": ("normal", [period, 0.01]), "t0_p1": ("normal", [epoch, 0.02]),
    "a_p1": ("loguniform", [2, 50]), "ecc_p1": ("fixed", 0), "omega_p1": ("fixed", 90),
    "mdilution_T": ("fixed", 1), "mflux_T": ("normal", [0, 0.1]),
    "sigma_w_T": ("loguniform", [0.1, 1000]),
    **{name: ("uniform", [0, 1]) for name in ("r1_p1", "r2_p1", "q1_T", "q2_T")},
}
priors = {name: dict(distribution=a, hyperparameters=b) for name, (a, b) in priors.items()}
start = time.process_time()
data = juliet.load(priors=priors, t_lc={"T": days}, y_lc={"T": flux}, yerr_lc={"T": error})
data.fit(sampler="dynesty", n_live_points=500, verbose=False)
print(time.process_time() - start)
"""
# Its constructor queries the archives, so the target is made from the stored stars.
TRICERATOPS = """
import sys, time, numpy as np, pandas as pd
from triceratops.triceratops import target
days, flux, error = np.loadtxt(sys.argv[1]).T
own = target.__new__(target)
own.stars = pd.read_csv(sys.argv[2]).head(1).assign(fluxratio=1.0, tdepth=1 - flux.min())
for band in {"Jmag", "Hmag", "Kmag"} - set(own.stars):  # Only a contrast curve uses them.
    own.stars[band] = own.stars.Tmag
own.mission, own.trilegal_fname, own.trilegal_url = "TESS", sys.argv[3], None
own.ID = own.stars.ID[0]
start = time.process_time()
own.calc_probs(days, flux, error.mean(), float(sys.argv[4]), parallel=True, verbose=0)
print(own.FPP, time.process_time() - start)
"""


def cpu_seconds(function):
    function()
    start = time.process_time()
    for _ in range(5):
        function()
    return (time.process_time() - start) / 5


def peer(python, script, columns, *arguments):
    """The numbers on the script's last line."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder) / "curve.txt", np.transpose(columns))
        command = [python, "-c", script, path, *map(str, arguments)]
        printed = subprocess.check_output(command, cwd=folder, text=True)
    return [float(word) for word in printed.splitlines()[-1].split()]


def posterior_row(data, python):
    report = vetted_file(data, name := FILES["WASP-126 b"])
    lc, known = lkv.read(data.path / "files" / name).remove_nans().normalize(), report.ephemeris
    period, epoch = known.period.value, known.epoch_time.value
    near = lc[lc.create_transit_mask(period, epoch, 3.5 * known.duration.value)]
    columns = near.time.value, np.asarray(near.flux), np.asarray(near.flux_err)
    (theirs,), ours = peer(python, JULIET, columns, period, epoch), cpu_seconds(report.posterior)
    lc, known = four_year_planets(data)[0]
    print(f"Four years of Kepler take {ms(cpu_seconds(lc.vet(known).posterior))} ms.")
    draws = report.posterior().effective_draws
    return row(f"`posterior`, {draws:,.0f} effective draws", ours, "juliet", theirs)


def validation_row(data, python, name):
    folder, period = data.path / "follow_up", TOI_PERIODS[name]
    cone = folder / f"{name.split('_')[0]}_tic_stars.csv"
    days, flux, error = np.loadtxt(folder / f"{name}_lightcurve.csv.gz", delimiter=",").T
    own = pd.read_csv(cone).iloc[0]
    star = lkv.Star(own.rad, teff=own.Teff, mass=own.mass, position=(own.ra, own.dec))
    lc = lk.LightCurve(time=days + 1400, flux=flux, flux_err=error, meta={"MISSION": "TESS"})
    report = lc.vet(period, 1400, detrend=None, star=star)
    ours = cpu_seconds(lambda: report.validate(nearby_stars=cone))
    # As in its tutorial, the fold is put in 100 bins.
    bins = lc.bin(time_bin_size=np.ptp(days) / 100).remove_nans()
    columns = bins.time.value - 1400, bins.flux.value, bins.flux_err.value
    field = folder / "467331291_TRILEGAL.csv.gz"
    fpp, theirs = peer(python, TRICERATOPS, columns, cone, field, period)
    print(f"{name}: our FPP is {report.validate(nearby_stars=cone).fpp:.2g}, and theirs {fpp:.2g}.")
    return row(f"`validate`, {name}", ours, "TRICERATOPS", theirs)


def row(call, ours, name, theirs):
    ratio = f"{theirs / ours:,.0f}"
    return {"Ours": call, "ms": ms(ours), "Peer": name, "Peer's ms": ms(theirs), "Ratio": ratio}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    data, python = DataFolder(sys.argv[1]), sys.argv[2]
    rows = [validation_row(data, python, name) for name in TOI_PERIODS]
    show("CPU time", [posterior_row(data, python), *rows])
