"""The search against wotan + GERBLS on the same injections, and its memory and compile time.

    python -m tests.benchmarks.search DATA [peers resources]

Needs the benchmark extra. Times are CPU seconds on one core, and the two searches take turns, so
their ratio holds on a busy machine too. Writes its tables into docs/results.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import lightkurve as lk
import numpy as np

from lightkurve_vae.ephemeris.prepare import clean_curve
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.simulation.injection import inject, log_uniform, random_ephemeris
from lightkurve_vae.vetting.recovery import PERIOD_TOLERANCE

from ..reproduce.data_folder import DataFolder
from ..reproduce.output import Output
from ..reproduce.rebuild.synthetic import hosts

RESULTS = Path(__file__).parents[2] / "docs" / "results"
QUIET_KEPLER = ("KIC 2307197", "KIC 2439469", "KIC 2439798")
PEER_DURATIONS = [hours / 24 for hours in (1, 1.5, 2, 3, 4, 6)]
# Run in a new process, with nothing compiled.
RESOURCES = """
import resource, time
import numpy as np, lightkurve as lk, lightkurve_vae as lkv
from astropy.time import Time

small = lkv.simulate(seed=0)
start = time.process_time(); small.find_ephemeris(progress=False); first = time.process_time()
days = np.arange(0, 26, 2 / 1440)
t = np.concatenate([1325 + 27.4 * n + days for n in np.linspace(0, 92, 40).round()])
flux = np.random.default_rng(0).normal(1, 1e-3, len(t)) - 3e-4 * (t % 37.3 < 0.2)
lc = lk.LightCurve(time=Time(t, format="btjd"), flux=flux)
middle = time.process_time(); found = lc.find_ephemeris(progress=False); end = time.process_time()
assert abs(found.period.value - 37.3) < 1e-3
print(first - start, end - middle, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def strongest_period(days, flux, shortest, longest):
    """By wotan's biweight filter and GERBLS."""
    import gerbls
    import wotan

    flux = wotan.flatten(days, flux, method="biweight", window_length=0.75)
    days, flux = days[np.isfinite(flux)], flux[np.isfinite(flux)]
    points, search = gerbls.pyDataContainer(), gerbls.pyFastBLS()
    points.store(days, flux, np.full(len(flux), flux.std()), convert_to_flux=False)
    sample = max(10 / 1440, np.median(np.diff(days)))
    options = {"duration_mode": "constant", "durations": PEER_DURATIONS, "downsample": True}
    search.setup(points, shortest, longest, t_samp=sample, verbose=False, **options)
    search.run(verbose=False)
    peaks = gerbls.pyBLSAnalyzer(search)
    return peaks.P[np.argmax(peaks.dchi2)]


def injections(curves, periods, snr, count):
    rng, made = np.random.default_rng(0), []
    while len(made) < count:
        curve = curves[rng.integers(len(curves))]
        # Some stars have too little data left for two transits.
        with suppress(ValueError):
            control, impact = random_ephemeris(curve, periods, rng, least_events=2)
            made.append(inject(control, impact, snr=log_uniform(snr, rng)).signal)
    return made


def race(name, signals, periods):
    def ours(lc):
        limits = {"minimum_period": periods[0], "maximum_period": periods[1]}
        return lc.find_ephemeris(**limits, progress=False).period.value

    def theirs(lc):
        return strongest_period(lc.time.value, np.array(lc.flux.value), *periods)

    right, seconds = np.zeros((2, 2, len(signals)))
    for number, signal in enumerate(signals):
        curve = signal.curve
        lc = lk.LightCurve(time=curve.time_system.time(curve.time), flux=curve.flux)
        for side, method in enumerate((ours, theirs)):
            if not number:
                method(lc)  # Both compile on first use.
            start = time.process_time()
            period = method(lc)
            seconds[side, number] = time.process_time() - start
            right[side, number] = abs(period / signal.period - 1) < PERIOD_TOLERANCE
    return {
        "Injections": name,
        "Found here": str(Rate.of(right[0])),
        "By wotan + GERBLS": str(Rate.of(right[1])),
        "Seconds here": seconds[0].mean(),
        "Their seconds": seconds[1].mean(),
        "Times faster": f"{seconds[1].sum() / seconds[0].sum():.1f}",
    }


def peers(data, output):
    stars = hosts(data, ("validation", "test"))
    quiet = [
        clean_curve(data.light_curve(star), data.known_signals(star), None, None, False)
        for star in QUIET_KEPLER
    ]
    cases = [
        ("TESS, one sector", stars["tess"], (0.5, 13), (7, 11), 200),
        ("Kepler, quiet stars", quiet, (0.5, 100), (8, 13), 48),
        ("Kepler, any star", stars["kepler, full mission"], (0.5, 100), (8, 13), 36),
    ]
    rows = [
        race(name, injections(curves, periods, snr, count), periods)
        for name, curves, periods, snr, count in cases
    ]
    output.table("search-peers", rows)


def resources(data, output):
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NUMBA_CACHE_DIR": cache}
        runs = [
            subprocess.check_output([sys.executable, "-c", RESOURCES], env=env).split()
            for _ in range(2)
        ]
    (compiling, _, peak), (loading, seconds, _) = np.array(runs, float)
    figures = {
        "The first search after installing, in seconds": f"{compiling:.1f}",
        "The first search of a later Python process, in seconds": f"{loading:.1f}",
        "Forty 2-minute sectors over seven years, in seconds": f"{seconds:.1f}",
        "The most memory of a process that compiles and does that, in MB": f"{peak:.0f}",
    }
    output.table("search-resources", [{"What": k, "Measured": v} for k, v in figures.items()])


if __name__ == "__main__":
    # A child process inherits its parent's peak memory, so that is measured before the data load.
    for part in sorted(sys.argv[2:] or ["peers", "resources"], reverse=True):
        {"peers": peers, "resources": resources}[part](DataFolder(sys.argv[1]), Output(RESULTS))
