import subprocess
import sys

from lightkurve_vae.models.archive import BUNDLED

PROBE = """
import sys, warnings, lightkurve, numpy
state = lambda: (list(warnings.filters), numpy.geterr())
before, loaded = state(), set(sys.modules)
import lightkurve_vae as lkv
assert state() == before
assert not {"onnxruntime", "torch", "batman", "joblib"} & (set(sys.modules) - loaded)
assert lkv.models.archive._open.cache_info().currsize == 0
star = lkv.simulate(seed=0)
star.vet(star.ephemeris)
assert "torch" not in sys.modules
"""


def test_importing_loads_no_model_and_using_needs_no_torch():
    result = subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_bundled_models_stay_small():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 15e6
