"""The search's compiled loops, against plain and slow versions of the same sums."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.numerics.compiled import compiled, middle
from lightkurve_vae.search.baseline import Grid, fit_everywhere
from lightkurve_vae.search.folding import fold_events
from lightkurve_vae.search.single_events import SingleEvents


@pytest.mark.parametrize("stiffness", [1.2, 10.0])
def test_the_dip_and_baseline_are_the_least_squares_solution(stiffness):
    rng, size = np.random.default_rng(0), 60
    weight = rng.uniform(0.5, 2, size) * (rng.random(size) > 0.2)
    value = np.cumsum(rng.standard_normal(size))
    grid = Grid(value, weight, np.arange(size), np.array([0, size]), np.zeros(size))
    fit = fit_everywhere(grid, stiffness)

    bend, diagonal = np.diff(np.eye(size), 2, axis=0), np.diag(weight)
    smoother = np.linalg.inv(diagonal + stiffness**4 * weight.mean() * bend.T @ bend)
    precision = diagonal - diagonal @ smoother @ diagonal
    boxes = sum(np.eye(size, k=k) for k in (-1, 0, 1))[1:-1]
    np.testing.assert_allclose(fit.evidence[1:-1], boxes @ precision @ value, atol=1e-4)
    np.testing.assert_allclose(fit.weight[1:-1], np.diag(boxes @ precision @ boxes.T), atol=1e-4)
    assert fit.misfit.sum() == pytest.approx(value @ precision @ value, rel=1e-4)


@pytest.mark.parametrize("period", [7.31, 52.77, 911.4])
@pytest.mark.parametrize("gap", [0, 3000])
def test_folding_adds_up_a_train_of_events(period, gap):
    cells = np.arange(6000)
    weight = ((cells < 1500) | (cells >= 1500 + gap)).astype(np.float32)
    distance = np.abs((cells - 5 + period / 2) % period - period / 2)
    snr = (weight * np.clip(1 - distance / 3, 0, 1)).astype(np.float32)
    events = SingleEvents(3.0, 1.0, 1.0, snr, weight, snr, snr)
    peaks = fold_events(events, 0.8 * period, 1.2 * period, weight.sum())
    best = peaks.snr.argmax()
    assert peaks.period[best] == pytest.approx(period, abs=3 * period / len(cells))
    assert peaks.epoch[best] == pytest.approx(5, abs=1.5)
    count = weight[np.rint(np.arange(5, 5999, period)).astype(int)].sum()
    assert 0.72 < peaks.snr[best] / np.sqrt(count) < 1.05


@pytest.mark.parametrize("count", [1, 2, 7, 100])
def test_the_compiled_median(count):
    values = np.random.default_rng(count).integers(0, 9, 120).astype(float)
    assert middle(values.copy(), count) == np.sort(values[:count])[count // 2]


def test_code_that_cannot_be_cached_still_runs():
    scope = {}
    exec("def double(x): return 2 * x", scope)
    assert compiled(scope["double"])(3) == 6


def test_a_read_only_install_caches_in_the_users_folder(tmp_path):
    package = shutil.copytree(
        Path(lkv.__file__).parent,
        tmp_path / "site" / "lightkurve_vae",
        ignore=shutil.ignore_patterns("__pycache__", "bundled"),
    )
    # A file in the folder's place stops even a superuser from writing there.
    (package / "numerics" / "__pycache__").touch()
    program = (
        "import sys, numpy, lightkurve_vae; assert 'numba' not in sys.modules;"
        "from lightkurve_vae.numerics.compiled import middle; print(middle(numpy.arange(5.0), 5))"
    )
    home = {name: str(tmp_path / "home") for name in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA")}
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | home
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=package.parent, env=env, capture_output=True, text=True
    )
    assert done.stdout.strip() == "2.0", done.stderr
    assert list((tmp_path / "home").rglob("*middle*.nbc"))
