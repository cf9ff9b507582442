import json
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table

import lightkurve_vae as lkv
from lightkurve_vae.models.archive import BUNDLED, Archive

STORED = Path(__file__).parent / "format_1"


def rewritten(source, target, **members):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.replace(".", "_"), old.read(name)))
    return target


def test_files_of_format_1_open_whole():
    """Written once by ``LPPMap.save``, ``lkv.train`` and ``vet_catalog``. Never remake them."""
    expected = json.loads((STORED / "expected.json").read_text())
    lpp_map, model = lkv.LPPMap.load(STORED / "small.lpp"), lkv.load_model(STORED / "small.vae")
    assert [lpp_map.label, model.label] == expected["labels"]
    assert lpp_map.threshold == expected["threshold"]
    np.testing.assert_allclose(lpp_map.score(np.linspace(-1, 0, 141)[None]), expected["score"])
    mu, _ = model.run("encoder", [{"flux": np.linspace(-1e-3, 0, 24), "period": np.array(3.0)}])
    np.testing.assert_allclose(mu[0], expected["mu"], atol=1e-5)
    np.testing.assert_allclose(model.decode(mu[0], 3.0).flux.value, expected["decoded"], atol=1e-7)
    assert Table.read(STORED / "small.ecsv").meta["lightkurve_vae"]["format_version"] == 1


def test_files_of_format_1_serve_the_methods(lc, signal):
    report = lc.vet(**signal, lpp_map=STORED / "small.lpp", model=STORED / "small.vae")
    assert report.likeness.model.startswith("small@") and len(report.embedding.neighbors(2)) == 2


@pytest.mark.parametrize("path", sorted(BUNDLED.iterdir()), ids=lambda path: path.name)
def test_each_bundled_model_records_how_it_was_made(path):
    with zipfile.ZipFile(path) as file:
        recipe = json.loads(file.read("recipe.json"))
    assert recipe["format_version"] == 1 and recipe["settings"] and "train" in recipe["data"]
    made = recipe["provenance"]
    assert re.fullmatch("[0-9a-f]{40}", made["commit"]) and made["seed"] == 0
    assert re.fullmatch("[0-9a-f]{64}", made["data_sha256"])


def test_a_label_does_not_depend_on_the_commit():
    recipe = {"name": "mine"}
    assert Archive(recipe | {"provenance": {"commit": "a"}}).label == Archive(recipe).label


def test_unusable_files_are_named(lc, signal, tmp_path):
    source = BUNDLED / "rae.vae"
    (tmp_path / "cut.vae").write_bytes(source.read_bytes()[:5000])
    (tmp_path / "pickled.vae").write_bytes(pickle.dumps({"weights": 1}))
    newer = json.dumps(Archive.read(source, "autoencoder").recipe | {"format_version": 2})
    cases = {
        tmp_path / "cut.vae": "damaged",
        tmp_path / "pickled.vae": "is a pickle",
        rewritten(source, tmp_path / "newer.vae", recipe_json=newer): "newer format",
        rewritten(source, tmp_path / "graph.vae", encoder_onnx=b"junk"): "damaged",
        BUNDLED / "kepler.lpp": "type 'map'",
        tmp_path / "absent.vae": "neither a file nor a bundled",
    }
    for path, words in cases.items():
        with pytest.raises(ValueError, match=f"{path.name}.*{words}"):
            lc.to_vae_embedding(**signal, model=path)


def test_a_rewritten_file_is_read_again(tmp_path):
    for name in ("kepler", "tess"):
        lkv.LPPMap.load(name).save(tmp_path / "map.lpp")
        assert lkv.LPPMap.load(tmp_path / "map.lpp").label == lkv.LPPMap.load(name).label
