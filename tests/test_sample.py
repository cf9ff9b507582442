"""Neighbours and anomalies within a table of results."""

from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
from astropy.table import vstack

import lightkurve_vae as lkv
from lightkurve_vae.catalog.output import write
from lightkurve_vae.catalog.sample import sample_anomalies, sample_neighbors

PLANETS = 8


@pytest.fixture(scope="module")
def stars():
    """Like planets, then a deep binary and a star with no dip."""
    quick = {"cadence": 20 / 1440, "noise": 2e-4}
    stars = [lkv.simulate(period=3 + n / 7, seed=n, **quick) for n in range(PLANETS)]
    binary = {"duration": 6 * u.hour, "depth": 0.2, "impact": 0.9, "secondary_depth": 0.1}
    stars += [lkv.simulate(period=1.3, seed=20, **binary, **quick)]
    stars += [lkv.simulate(depth=0, seed=21, **quick)]
    for number, star in enumerate(stars):
        star.meta["LABEL"] = f"TIC {100 + number}"
    return stars


@pytest.fixture(scope="module")
def table(stars):
    return lkv.vet_catalog([(star, star.ephemeris) for star in stars], progress=False)


def test_neighbours_are_the_nearest_other_stars(table):
    found = sample_neighbors(table, 0, k=99)
    mu = np.array([table[name] for name in table.colnames if name.startswith("mu_")]).T
    assert sorted(found["row"]) == list(range(1, PLANETS + 1)) and found["row"][-1] == PLANETS
    assert np.allclose(found["distance"], np.linalg.norm(mu[found["row"]] - mu[0], axis=1))
    assert (np.diff(found["distance"]) >= 0).all()
    assert list(sample_neighbors(vstack([table, table]), 0, k=99)["name"]) == list(found["name"])


def test_a_name_a_report_and_an_embedding_find_the_same(table, stars):
    report = stars[2].vet(stars[2].ephemeris)
    rows = [list(sample_neighbors(table, each)["row"]) for each in (2, "TIC 102", report)]
    assert rows == [list(sample_neighbors(table, report.embedding)["row"])] * 3
    assert len(rows[0]) == 5


@pytest.mark.parametrize("form", ["ecsv", "csv", "fits", "parquet", "pandas"])
def test_the_binary_is_the_oddest_in_every_format(table, tmp_path, form):
    results = table.to_pandas() if form == "pandas" else tmp_path / f"results.{form}"
    if form != "pandas":
        write(table, results)
    odd = sample_anomalies(results, k=3)
    assert odd["row"][0] == PLANETS and len(odd) == PLANETS + 1
    assert odd["sample_anomaly"][0] > 85 and odd["sample_anomaly"][-1] == 0
    assert len(sample_neighbors(results, "TIC 100")) == 5


def test_a_table_of_format_1_will_do():
    old = Path(__file__).parent / "format_1" / "small.ecsv"
    assert "Star 0" not in sample_neighbors(old, "Star 0")["name"]
    assert sample_anomalies(old, k=1)["isolation"][0] > 0


def test_what_cannot_be_compared_is_refused(table, stars):
    other_model = stars[0].to_vae_embedding(stars[0].ephemeris, model="rae")
    for words, call in {
        "different models": lambda: sample_neighbors(table, other_model),
        "no signal": lambda: sample_neighbors(table, PLANETS + 1),
        "No row is named": lambda: sample_neighbors(table, "Vega"),
        "no embeddings": lambda: sample_anomalies(table["name", "period"]),
        "too few": lambda: sample_anomalies(table),
        "file of results": lambda: sample_anomalies("missing.csv"),
    }.items():
        with pytest.raises(ValueError, match=words):
            call()
