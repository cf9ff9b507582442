import builtins
import os
import subprocess
import sys

import pytest

import lightkurve_vae as lkv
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


@pytest.mark.parametrize(("before", "at_import"), [(None, "1"), ("0", "0")])
def test_telemetry_is_off_before_onnxruntime_starts(lc, signal, monkeypatch, before, at_import):
    seen, real_import = [], builtins.__import__

    def stand_in(name, *args, **options):
        if name != "onnxruntime":
            return real_import(name, *args, **options)
        seen.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
        raise ImportError(name)

    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    if before is None:
        monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    model = lkv.Autoencoder.load("s-vrae")
    fresh = lkv.Autoencoder(model.archive, model.path)
    monkeypatch.setattr(builtins, "__import__", stand_in)
    with pytest.raises(ImportError):
        lc.to_vae_embedding(**signal, model=fresh)
    assert seen == [at_import]


def test_a_command_opens_with_no_warning():
    command = [sys.executable, "-m", "lightkurve_vae", "--version"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.stdout.strip(), result.stderr) == (lkv.__version__, "")
