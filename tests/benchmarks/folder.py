"""Time a search of a folder against a loop of its peers, and on two workers, and weigh a worker.

    python -m tests.benchmarks.folder DATA [speed vetting workers memory]

Needs the benchmark extra, and an otherwise idle machine. The files are the data folder's 2-minute
curves of sector 1, each written into a copy of a real SPOC file.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path
from timeit import timeit

import lightkurve as lk
import numpy as np
import pandas as pd
from astropy.io import fits
from astropy.timeseries import BoxLeastSquares

import lightkurve_vae as lkv

TEMPLATE = "files/tess2018206045859-s0001-0000000441420236-0120-s_lc.fits"
STARS, FILES_FOR_WORKERS, FILES_FOR_MEMORY = 60, 2000, 5000
# getrusage would count the memory of the process that started it too. This needs Linux.
WEIGHED_RUN = """
import sys, lightkurve_vae
lightkurve_vae.search_catalog(*sys.argv[1:], progress=False, summary=True)
print("Peak memory:", *next(x for x in open("/proc/self/status") if "VmHWM" in x).split()[1:])
"""
PEER_HOURS = np.array([1, 1.5, 2, 3, 4, 6])
PEER_SAMPLE = 10 / 1440
PEER_LEAST_SNR = 7
SUN = {"Teff": 5772, "rad": 1, "mass": 1, "rho": 1, "u1": 0.4, "u2": 0.26}
SUN |= {"e_Teff": 100, "e_rad": 0.05, "e_mass": 0.05}


def file_name(number):
    return f"tess2018206045859-s0001-{number:016d}-0120-s_lc.fits"


def write_files(data, folder):
    stars = list(pd.read_parquet(data / "lightcurves/tess.parquet").groupby("star", observed=True))
    folder.mkdir()
    for number, index in enumerate(np.random.default_rng(0).permutation(len(stars))[:STARS], 1):
        with fits.open(data / TEMPLATE) as file:
            rows, points = file[1].data, stars[index][1][: len(file[1].data)]
            rows["QUALITY"], rows["TIME"], rows["PDCSAP_FLUX"] = 0, np.nan, np.nan
            rows["TIME"][: len(points)] = points.time
            rows["PDCSAP_FLUX"][: len(points)] = 1e4 * points.flux / points.flux.median()
            rows["SAP_FLUX"], rows["PDCSAP_FLUX_ERR"] = rows["PDCSAP_FLUX"], 10
            file[0].header.update(
                TICID=number, OBJECT=f"TIC {number}", RADIUS=1, LOGG=4.4, TEFF=5772
            )
            file.writeto(folder / file_name(number))
    return sorted(folder.iterdir())


def linked(files, folder, count):
    """As many stars as wanted, without the disk that they would take."""
    folder.mkdir()
    for number in range(count):
        os.link(files[number % len(files)], folder / file_name(number + 1))
    return folder


def peers(path):
    """The strongest peak alone is vetted, and only if it is significant."""
    import gerbls
    import wotan

    lc = lk.read(path).remove_nans().normalize()
    days, raw = (np.array(column.value, float) for column in (lc.time, lc.flux))
    flux = wotan.flatten(days, raw, method="biweight", window_length=0.75)
    days, raw, flux = (values[np.isfinite(flux)] for values in (days, raw, flux))
    error = np.full(len(flux), np.diff(flux).std() / np.sqrt(2))
    points, search = gerbls.pyDataContainer(), gerbls.pyFastBLS()
    points.store(days, flux, error, convert_to_flux=False)
    options = {"duration_mode": "constant", "durations": list(PEER_HOURS / 24), "downsample": True}
    search.setup(points, 0.5, np.ptp(days) / 2, t_samp=PEER_SAMPLE, **options)
    search.run(verbose=False)
    peaks = gerbls.pyBLSAnalyzer(search)
    best = np.argmax(np.abs(peaks.dchi2))
    if abs(peaks.dchi2[best]) > PEER_LEAST_SNR**2:
        _, index, count = np.unique(days // PEER_SAMPLE, return_inverse=True, return_counts=True)
        binned = [np.bincount(index, values) / count for values in (days, raw, flux)]
        # When it downsamples, GERBLS's epochs and durations are off, so one fold gives them.
        hours = PEER_HOURS[24 * peaks.P[best] > PEER_HOURS]
        box = BoxLeastSquares(*binned[::2]).power([peaks.P[best]], hours / 24)
        ephemeris = box.period[0], box.transit_time[0], box.duration[0]
        leo_vetter(*binned, error[0] / np.sqrt(count), *ephemeris)


def leo_vetter(*curve_and_ephemeris):
    from leo_vetter.main import TCELightCurve
    from leo_vetter.thresholds import check_thresholds

    signal = TCELightCurve(1, *curve_and_ephemeris)
    signal.compute_flux_metrics(SUN, verbose=False)
    for case in ("FA", "FP"):
        check_thresholds(signal.metrics, case)


def cpu_seconds(function, files):
    start = time.process_time()
    function(files)
    return (time.process_time() - start) / len(files)


def speed(files, scratch):
    """Stars with and without a signal are timed apart, since surveys differ in their shares."""

    def ours(files, **options):
        return lkv.search_catalog(files, scratch / "out.csv", progress=False, **options)

    def loop(files):
        return [peers(path) for path in files]

    table = ours(files)
    assert not any(table["error"])
    peers(files[0])
    hosts = [path for path in files if path.name in table["file"][table["signal"].filled(0) > 0]]
    for kind, group in (("with", hosts), ("without", sorted({*files} - {*hosts}))):
        own, other = cpu_seconds(ours, group), cpu_seconds(loop, group)
        print(f"{len(group)} stars {kind} a signal, CPU s each: {own:.3f} against {other:.3f}.")
    with_pages = cpu_seconds(partial(ours, reports=scratch / "site"), hosts)
    print(f"With their pages, the stars with a signal take {with_pages:.3f} s each.")


def vetting(files, scratch):
    """Both get the same points and a bare ephemeris. LEO-Vetter's detrending is not timed."""
    import wotan

    seconds = []
    for lc in (lk.read(path).remove_nans().normalize() for path in files):
        for report in lc.find_transits(progress=False)[:1]:
            found = report.ephemeris
            ephemeris = found.period.value, found.epoch_time.value, found.duration.value
            days, raw, error = (np.array(x.value, float) for x in (lc.time, lc.flux, lc.flux_err))
            flux = np.nan_to_num(wotan.flatten(days, raw, window_length=0.75), nan=1)
            calls = (
                partial(lc.vet, *ephemeris),
                partial(leo_vetter, days, raw, flux, error, *ephemeris),
            )
            seconds.append([timeit(call, timer=time.process_time, number=1) for call in calls])
    own, other = np.median(seconds, axis=0)
    print(f"vet on {len(seconds)} signals, median CPU s: {own:.3f} against {other:.3f}.")


def command(folder, output, jobs):
    start = time.perf_counter()
    arguments = ["search", folder, "-o", output, "-j", str(jobs), "-q"]
    subprocess.run([sys.executable, "-m", "lightkurve_vae", *arguments], check=True)
    return time.perf_counter() - start


def workers(files, scratch):
    folder = linked(files, scratch / "workers", FILES_FOR_WORKERS)
    one, two = (command(folder, scratch / "out.csv", jobs) for jobs in (1, 2))
    print(f"{one:.0f} s on one worker and {two:.0f} s on two: {one / two:.2f} times the speed.")


def memory(files, scratch):
    """One process is then both the worker and the keeper of the rows, which is the worst case."""
    folder = linked(files, scratch / "memory", FILES_FOR_MEMORY)
    subprocess.run([sys.executable, "-c", WEIGHED_RUN, folder, scratch / "out.csv"], check=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (speed, vetting, workers, memory)}
    with tempfile.TemporaryDirectory() as scratch:
        files = write_files(Path(sys.argv[1]), Path(scratch) / "stars")
        for name in sys.argv[2:] or parts:
            parts[name](files, Path(scratch))
