"""The pixels check on real pixel files, and on dips injected into them."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import lightkurve as lk
import numpy as np
import pandas as pd
from lightkurve.targetpixelfile import TargetPixelFile, TargetPixelFileFactory
from scipy import ndimage

from lightkurve_vae.checks.check import Check
from lightkurve_vae.checks.pixels import check_pixels
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.inputs.pixels.stamps import Stamp, light_curves, read_pixels
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.inputs.time_system import MISSION_FORMATS, ORIGIN, ZEROS
from lightkurve_vae.numerics.arrays import Floats, wrap
from lightkurve_vae.numerics.noise import white_noise
from lightkurve_vae.numerics.rates import Rate
from lightkurve_vae.position.difference import difference_image
from lightkurve_vae.position.psf import locate_target, star
from lightkurve_vae.transit.model import with_depth

from .data_folder import DataFolder, ephemeris
from .output import Output

# Pixels from the target, and the S/N in the aperture.
_TRIALS = [(0, 10), (0, 20), (0, 200), (0.5, 20), (1, 10), (1, 20), (1.5, 20), (2, 20)]
_TELESCOPE_NAMES = {"kepler": "Kepler", "tess": "TESS"}
_WCS_NAMES = {"crpx": "CRPIX", "crval": "CRVAL", "cdelt": "CDELT", "pc1": "PC1_", "pc2": "PC2_"}


def evaluate(data: DataFolder, output: Output, injections: int = 20) -> None:
    """``injections`` are made into each star for each row of the table."""
    signals = pixel_signals(data.path)
    files = signals.drop_duplicates("file").itertuples()
    stamps = {row.file: read_pixels(pixel_files(data.path, row)) for row in files}
    output.table("pixels-real", [_real(row, stamps[row.file]) for row in signals.itertuples()])
    rng, rows = np.random.default_rng(0), []
    for distance, snr in _TRIALS:
        checks = [
            check
            for file, known in signals.groupby("file")
            for check in injected_checks(stamps[file], known, distance, snr, injections, rng)
        ]
        outcomes = np.array([check.outcome for check in checks])
        shares = {
            name.capitalize(): str(Rate.of(outcomes == name))
            for name in ("fail", "not tested", "pass")
        }
        rows.append({"Offset (pixels)": f"{distance:g}", "S/N": snr} | shares)
    output.table("pixels-injections", rows)


def pixel_signals(data: Path) -> pd.DataFrame:
    """The signals in the pixel files whose source is known."""
    return pd.read_csv(data / "pixels" / "index.csv").dropna(subset="off_target")


def pixel_files(data: Path, row: Any) -> list[TargetPixelFile]:
    """Of a row of `pixel_signals`."""
    path = data / "pixels" / row.file
    if path.suffix != ".npz":
        return [lk.read(path)]
    with np.load(path) as arrays:
        names = sorted({name.split("_")[0] for name in arrays})
        return [
            from_arrays(
                arrays[f"{name}_time"],
                arrays[f"{name}_flux"],
                arrays[f"{name}_quality"],
                row.mission,
                _header(json.loads(str(arrays[f"{name}_wcs"]))),
            )
            for name in names
        ]


def from_arrays(
    time: Floats, flux: Floats, quality: Any, mission: str, wcs: dict[str, Any]
) -> TargetPixelFile:
    """A pixel file as lightkurve's factory builds one. ``time`` is in the mission's format."""
    factory = TargetPixelFileFactory(*flux.shape)
    factory.time[:], factory.flux[:], factory.quality[:] = time, flux, quality
    zero = int(ZEROS[MISSION_FORMATS[mission]])
    return factory.get_tpf({"TELESCOP": _TELESCOPE_NAMES[mission]}, wcs | {"BJDREFI": zero})


def _header(wcs: dict[str, float]) -> dict[str, Any]:
    named = {_WCS_NAMES[key[:-1]] + key[-1]: value for key, value in wcs.items()}
    return named | {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN"}


def _real(row: Any, stamps: tuple[Stamp, ...]) -> dict[str, Any]:
    image = difference_image(prepare(light_curves(stamps), ephemeris(row)), stamps)
    assert image
    return {
        "Signal": row.name,
        "Known source": "another star" if row.off_target else "the target",
        "Transits": image.events,
        "S/N": f"{image.snr:.0f}",
        "Offset": image.describe_offset(),
        "Check": check_pixels(image).outcome,
    }


def injected_checks(
    stamps: tuple[Stamp, ...],
    known: pd.DataFrame,
    distance: float,
    snr: float,
    count: int,
    rng: np.random.Generator,
) -> Iterator[Check]:
    """Dips at random ephemerides and directions, once the ``known`` transits are cut out."""
    stamps = tuple(_without(stamp, known) for stamp in stamps)
    curves = light_curves(stamps)
    curve = read_curve(curves)
    noise = [white_noise(stamp.flux[:, stamp.aperture].sum(1, dtype=float)) for stamp in stamps]
    days = [stamp.time.jd - ORIGIN for stamp in stamps]
    targets = [locate_target(stamp) for stamp in stamps]
    while count:
        period, duration = rng.uniform(1, 6), rng.uniform(0.05, 0.13)
        signal = Signal(curve, period, float(rng.choice(curve.time)), duration)
        transit = with_depth(period, duration, 0.01)
        dips = [
            1 - transit.observed(wrap(time - signal.epoch, period), signal.cadence) for time in days
        ]
        step = distance * np.exp(2j * np.pi * rng.random())
        # Half are copies of the real star, so that the check's own Gaussian is not assumed.
        width = rng.uniform(0.45, 0.8) if rng.random() < 0.5 else None
        sources = [
            _source(stamp, target.position, step, width)
            for stamp, target in zip(stamps, targets, strict=True)
        ]
        each = [
            np.linalg.norm(dip) * source[stamp.aperture].sum() / sigma
            for stamp, dip, source, sigma in zip(stamps, dips, sources, noise, strict=True)
        ]
        scale = snr / np.linalg.norm(each)
        dimmed = tuple(
            replace(stamp, flux=stamp.flux - (scale * dip[:, None, None] * source).astype("f4"))
            for stamp, dip, source in zip(stamps, dips, sources, strict=True)
        )
        if image := difference_image(signal, dimmed):
            count -= 1
            yield check_pixels(image)


def _without(stamp: Stamp, known: pd.DataFrame) -> Stamp:
    keep = np.all(
        [
            np.abs(wrap(stamp.time.value - row.epoch, row.period_days)) > row.duration_hours / 40
            for row in known.itertuples()
            # A dip below the noise of a frame harms nothing, and cutting it would lose much.
            if row.depth_ppm > 100
        ]
        or [np.ones(len(stamp.time), bool)],
        axis=0,
    )
    pointing = None if stamp.pointing is None else stamp.pointing[keep]
    return replace(stamp, time=stamp.time[keep], flux=stamp.flux[keep], pointing=pointing)


def _source(stamp: Stamp, target: Floats, step: complex, width: float | None) -> Floats:
    """A star of unit flux, ``step`` pixels (east + 1j * north) from the target."""
    assert stamp.to_sky is not None
    shift = np.linalg.solve(stamp.to_sky, [step.real, step.imag]) * stamp.pixel_scale
    if width is None:
        copy = ndimage.shift(stamp.image, shift[::-1], order=1, mode="grid-constant")
        return copy * stamp.valid / stamp.image.sum()
    source = np.zeros(stamp.valid.shape)
    source[stamp.valid] = star(stamp, target + shift, width)
    return source
