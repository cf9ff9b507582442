import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

import lightkurve_vae as lkv

# For the test workers, which share the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("LIGHTKURVE_VAE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data_path():
    if not DATA.is_dir():
        pytest.skip("needs the data folder")
    return DATA


@pytest.fixture(scope="session")
def data(data_path):
    from reproduce.data_folder import DataFolder

    return DataFolder(data_path)


@pytest.fixture(scope="session")
def real_hosts(data):
    from reproduce.rebuild.synthetic import hosts

    return hosts(data, ("validation",))


@pytest.fixture
def lc():
    """A TESS sector with a 3000 ppm planet."""
    return lkv.simulate(
        "tess", period=3.5123, epoch_time=1326.4071, cadence=10 / 1440, noise=3e-4, seed=1
    )


@pytest.fixture
def signal(lc):
    return {"period": 3.5123, "epoch_time": 1326.4071, "duration": lc.ephemeris.duration}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    matplotlib.pyplot.close("all")
