"""Time every public call, and the peers beside it. Prints the tables of docs/speed.md.

    python -m tests.benchmarks.run DATA [calls peers catalog scaling]

Needs the train and benchmark extras, and an otherwise idle machine.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")

import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import astropy.units as u
import lightkurve as lk
import numpy as np
import pandas as pd

import lightkurve_vae as lkv

from ..reproduce.data_folder import DataFolder, ephemeris

SPOC_FILE = "files/tess2018234235059-s0002-0000000038846515-0121-s_lc.fits"
WASP_100 = lkv.Ephemeris(2.8493827, 2460988.068249, 3.548888 * u.hour)
METHODS = {
    "fold_global": lkv.fold_global,
    'fold_global, "median"': partial(lkv.fold_global, detrend="median"),
    'fold_global, "penalized"': partial(lkv.fold_global, detrend="penalized"),
    "fold_global, no duration": lambda lc, known: lc.fold_global(known.period, known.epoch_time),
    "fold_local": lkv.fold_local,
    "transit_likeness": lkv.transit_likeness,
    "to_vae_embedding": lkv.to_vae_embedding,
    'to_vae_embedding, "multiview"': partial(lkv.to_vae_embedding, model="multiview"),
    "fit_transit": lkv.fit_transit,
    "measure_transits": lkv.measure_transits,
    "vet": lkv.vet,
    "vet, stale ephemeris": lambda lc, known: lc.vet(stale(known)),
    "vet and to_html": lambda lc, known: lc.vet(known).to_html(),
    "find_ephemeris": lambda lc, known: lc.find_ephemeris(progress=False),
    "find_transits": lambda lc, known: lc.find_transits(progress=False),
    "inject_and_recover, 10": lambda lc, known: lkv.inject_and_recover(
        lc, n=10, seed=0, progress=False
    ),
}


def stale(known):
    epoch = getattr(known.epoch_time, "value", known.epoch_time) + 2 * known.duration.value
    return lkv.Ephemeris(known.period, epoch, known.duration)


def seconds(function, *arguments):
    """The median of the calls that fit in about a second, after one to warm up."""
    times = []
    while len(times) < 2 or (sum(times[1:]) < 1 and len(times) < 50):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
        if times[0] > 5:
            return times[0]
    return float(np.median(times[1:]))


def show(title, rows):
    names = list(rows[0])
    print(f"\n{title}\n\n| {' | '.join(names)} |\n|{' --- |' * len(names)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row.values()))} |", flush=True)


def ms(value):
    return f"{value * 1e3:.1f}" if value < 0.1 else f"{value * 1e3:,.0f}"


def long_curve(points):
    return lkv.simulate(cadence=20 * u.s, span=points * 20 * u.s, gaps=False, seed=0)


def four_year_planets(data):
    rows = data.raw[data.raw.planet & data.raw.clear & (data.raw.points > 64_000)]
    return [(data.light_curve(row.star), ephemeris(row)) for row in rows.itertuples()]


def command(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def calls(data):
    large = long_curve(2_000_000)
    inputs = {
        "One TESS sector": (lk.read(data.path / SPOC_FILE), WASP_100),
        "Four years of Kepler": four_year_planets(data)[0],
        "2 million points": (large, large.ephemeris),
    }
    rows = [
        {"Call": f"`{name}`"} | {size: ms(seconds(method, *pair)) for size, pair in inputs.items()}
        for name, method in METHODS.items()
    ]
    rows.append({"Call": "`lightkurve-vae vet`, cold"})
    with tempfile.TemporaryDirectory() as folder:
        for size, (lc, known) in inputs.items():
            path = data.path / SPOC_FILE
            if lc is not inputs["One TESS sector"][0]:
                path = Path(folder) / "star.csv"
                pd.DataFrame({"time": lc.time.value, "flux": lc.flux.value}).to_csv(
                    path, index=False
                )
            epoch = getattr(known.epoch_time, "value", known.epoch_time)
            options = [
                "--period",
                known.period.value,
                "--epoch",
                epoch,
                "--duration-hours",
                known.duration.value * 24,
            ]
            rows[-1][size] = ms(seconds(command, "-m", "lightkurve_vae", "vet", path, *options))
    show("Milliseconds per call", rows)
    probe = (
        "import lightkurve, time; t = time.time(); import lightkurve_vae; print(time.time() - t)"
    )
    added = np.median(
        [
            float(subprocess.check_output([sys.executable, "-Wignore", "-c", probe]))
            for _ in range(5)
        ]
    )
    print(f"\nImporting adds {ms(added)} ms to importing lightkurve.")


def by_lightkurve(lc, known):
    epoch = known.epoch_time - 2457000 * (known.epoch_time > 2e6)
    return lc.flatten().fold(known.period, epoch).bin(bins=300, aggregate_func=np.nanmedian)


def peers(data):
    import torch
    import wotan
    from exovetter.lpp import foldBinLightCurve
    from scipy.stats import binned_statistic

    def by_wotan(times, flux, known):
        flat = wotan.flatten(times, flux, method="median", window_length=5 * known.duration.value)
        phase = ((times - known.epoch_time) / known.period.value + 0.5) % 1
        return binned_statistic(phase, flat, "median", bins=300)

    def by_exovetter(times, flux, known):
        period, hours = known.period.value, known.duration.value * 24
        signal = SimpleNamespace(
            time=times, flux=flux - 1, period=period, tzero=known.epoch_time, dur=hours, mes=30
        )
        return foldBinLightCurve(signal, 2, 80)

    module, timings = lkv.load_model().to_torch(), {}
    for lc, known in four_year_planets(data):
        arrays, view = (lc.time.value, lc.flux.value, known), lc.fold_global(known)
        tensors = (
            torch.tensor(view.flux.value[None] - 1).float(),
            torch.tensor([known.period.value]).float(),
        )
        lightkurve = seconds(by_lightkurve, lc, known)
        pairs = {
            ("`fold_global`", "lightkurve's `flatten`, `fold`, `bin`"): (
                seconds(lc.fold_global, known),
                lightkurve,
            ),
            ("`vet`", "the same"): (seconds(lc.vet, known), lightkurve),
            ('`fold_global`, "median"', "wotan and `binned_statistic`"): (
                seconds(partial(lc.fold_global, detrend="median"), known),
                seconds(by_wotan, *arrays),
            ),
            ("`transit_likeness`", "exovetter's LPP binning alone"): (
                seconds(lc.transit_likeness, known),
                seconds(by_exovetter, *arrays),
            ),
            ("Embedding a ready view", "torch's GRU encoder"): (
                seconds(view.to_vae_embedding),
                seconds(torch.no_grad()(module.encode), *tensors),
            ),
        }
        for names, pair in pairs.items():
            timings.setdefault(names, []).append(pair)
    rows = []
    for (ours, peer), pairs in timings.items():
        mine, theirs = np.transpose(pairs)
        ratio = theirs / mine
        rows.append(
            {
                "Ours": ours,
                "ms": ms(np.median(mine)),
                "Peer": peer,
                "Peer's ms": ms(np.median(theirs)),
            }
            | {
                "Ratio": f"{np.median(ratio):.1f}",
                "Range": f"{ratio.min():.1f} to {ratio.max():.1f}",
            }
        )
    show(f"Medians over {len(mine)} planets with four years of Kepler data", rows)


def catalog(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(256):
            # Hard links, so that each counts as another star and is read again.
            (folder / f"{number}.fits").hardlink_to(folder / "0.fits") if number else (
                folder / "0.fits"
            ).write_bytes((data.path / SPOC_FILE).read_bytes())

        def run(count):
            rows = [
                {"file": folder / f"{number}.fits", "ephemeris": WASP_100}
                for number in range(count)
            ]
            lkv.vet_catalog(rows, results=["view", "likeness", "embedding"], progress=False)

        loop = (
            seconds(
                lambda: [by_lightkurve(lk.read(folder / f"{n}.fits"), WASP_100) for n in range(5)]
            )
            / 5
        )
        one = seconds(run, 256) / 256
        rows = {
            "A loop of `lk.read`, `flatten`, `fold`, `bin`": loop,
            "`lk.read` alone": seconds(lk.read, folder / "0.fits"),
        }
        rows |= {"`vet_catalog`, one worker": one}
        show(
            "2-minute SPOC files",
            [
                {"Run": k, "ms per file": ms(v), "Against the loop": f"{loop / v:.1f}"}
                for k, v in rows.items()
            ],
        )


def scaling(data):
    def peak(method, lc):
        tracemalloc.start()
        method(lc, lc.ephemeris)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    curves, rows = [long_curve(points) for points in (20_000, 200_000, 2_000_000)], []
    for name in ("fold_global", "transit_likeness", "to_vae_embedding", "fit_transit", "vet"):
        times = np.array([seconds(METHODS[name], lc, lc.ephemeris) for lc in curves])
        sizes = np.array([peak(METHODS[name], lc) for lc in curves])
        growth = {"Time": times, "Memory": sizes}
        rows.append(
            {"Call": f"`{name}`"}
            | {k: ", ".join(f"{x:.1f}" for x in v[1:] / v[:-1]) for k, v in growth.items()}
        )
    show("Growth from 20,000 to 200,000 points, and on to 2 million", rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[2:] or ["catalog", "calls", "peers", "scaling"]:
        globals()[part](DataFolder(sys.argv[1]))
