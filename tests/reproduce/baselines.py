"""What Mena et al. (2021) compare their auto-encoders with."""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, freqz
from sklearn.decomposition import PCA

from lightkurve_vae.detrend.detrenders import mena2021
from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.numerics.arrays import Bools, Floats

from .data_folder import KEPLER_EXPOSURE, DataFolder

# The paper gives the bands, but neither the filter's order nor the rate that they refer to.
_ORDER, _SAMPLING_RATE = 2, 10_000
# The shortest Kepler quarter, which is all that most stars here have.
_RAW_CADENCES = 1600


def passband(views: Floats, low: float, high: float) -> Floats:
    """Applied in frequency, with no phase shift: a fold is periodic, so it has no edges."""
    band = butter(_ORDER, [low, high], "bandpass", fs=_SAMPLING_RATE)
    _, response = freqz(*band, 2 * np.pi * np.fft.rfftfreq(views.shape[1]))
    return np.fft.irfft(np.fft.rfft(views) * np.abs(response), views.shape[1])


def moving_average(views: Floats, window: int) -> Floats:
    return uniform_filter1d(views, window, mode="nearest")


def fourier_pca(curves: Floats, train: Bools, components: int = 16) -> Floats:
    spectra = np.abs(np.fft.rfft(curves / curves.std(1, keepdims=True)))
    return PCA(components, svd_solver="full").fit(spectra[train]).transform(spectra)


def metadata(kois: pd.DataFrame) -> Floats:
    """The paper's ten fitted values. Those that span decades are taken in logs."""
    logged = [
        "period_days",
        "epoch_bkjd",
        "radius_ratio",
        "a_over_rstar",
        "duration_hours",
        "stellar_density",
    ]
    values = pd.concat(
        [np.log10(kois[logged].clip(lower=1e-5)), kois[["inclination_deg", "impact", "u1", "u2"]]],
        axis=1,
    )
    return values.fillna(values[kois.split == "train"].median()).to_numpy()


def unfolded(data: DataFolder, star: str) -> Floats:
    """A star's first cadences after the paper's detrending, with zeros in the gaps."""
    curve = read_curve(data.light_curve(star))
    flux = mena2021(Signal(curve, 1.0, 0.0, 0.1)).flux
    slot = np.rint((curve.time - curve.time[0]) / KEPLER_EXPOSURE).astype(int)
    keep = (slot < _RAW_CADENCES) & np.isfinite(flux)
    return np.bincount(slot[keep], flux[keep] - 1, _RAW_CADENCES).astype(float)
