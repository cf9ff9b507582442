import pickle

import astropy.units as u
import numpy as np
import pytest
from helpers import depth_of, values

import lightkurve_vae as lkv

PAPER = ["s-vrae", "vrae", "rae"]
MODELS = [*PAPER, "multiview"]


@pytest.mark.parametrize("model", MODELS)
def test_an_embedding_reconstructs_the_transit(lc, signal, model):
    z, view = lc.to_vae_embedding(**signal, model=model), lc.fold_global(**signal)
    assert np.asarray(z).shape == z.sigma.shape == (16,) and np.array_equal(np.asarray(z), z.mu)
    assert (z.sigma > 0).all() == (model != "rae") and z.model.startswith(f"{model}@")
    denoised = z.reconstruct()
    assert np.array_equal(denoised.time.value, view.time.value)
    assert depth_of(denoised) == pytest.approx(depth_of(view), rel=0.2)
    assert np.std(values(denoised.flux - view.flux)) < 0.45 * np.std(values(view.flux))


@pytest.mark.parametrize("model", PAPER)
@pytest.mark.parametrize("points", [None, 380])
def test_a_ready_view_embeds_like_its_light_curve(lc, signal, model, points):
    direct = lc[:points].to_vae_embedding(**signal, model=model)
    np.testing.assert_allclose(
        lc[:points].fold_global(**signal).to_vae_embedding(model=model), direct, atol=1e-5
    )


@pytest.mark.parametrize("model", MODELS)
def test_neighbours_and_anomaly(model):
    planet = lkv.simulate("kepler", period=9.3, depth=8e-4, span=700, seed=0)
    z = planet.to_vae_embedding(planet.ephemeris, model=model)
    near = z.neighbors(15)
    assert (np.diff(near["distance"]) >= 0).all() and near["name"][0]
    assert np.median(near["duration"].data / near["period"].data) == pytest.approx(
        3.9 / 9.3, rel=0.4
    )
    if model in ("s-vrae", "multiview"):  # the others do not know the depth
        assert np.mean(near["disposition"] == "CONFIRMED") > 0.5
    odd = (2 - planet).to_vae_embedding(planet.ephemeris, model=model)
    assert 0 <= z.anomaly < odd.anomaly <= 100


def test_a_binarys_neighbours_are_binaries():
    binary = lkv.simulate(
        "k2", period=2.2, duration=4 * u.hour, depth=0.15, impact=0.9, secondary_depth=0.04, seed=0
    )
    assert (
        "CONFIRMED"
        not in binary.to_vae_embedding(binary.ephemeris, model="multiview").neighbors(5)[
            "disposition"
        ]
    )


@pytest.mark.parametrize("name", MODELS)
def test_decoding_and_sampling(lc, signal, name):
    model = lkv.load_model(name)
    samples = model.sample(20, seed=0)
    assert np.array_equal(samples[3].flux, model.sample(20, seed=0)[3].flux)
    assert np.mean([abs(np.argmin(sample.flux.value) - 149.5) < 8 for sample in samples]) >= 0.9
    decoded = model.decode(lc.to_vae_embedding(**signal, model=name), period=3.5123)
    assert decoded.meta["PERIOD"].value == 3.5123 and abs(np.argmin(decoded.flux.value) - 149.5) < 5
    meaning = model.describe_latents()
    assert len(meaning) == 16 and np.abs(meaning["duty_cycle"]).max() > 0.3
    with pytest.raises(ValueError, match="16 finite numbers"):
        model.decode([1.0, 2.0])


def test_plots(lc, signal):
    z = lc.to_vae_embedding(**signal)
    np.testing.assert_allclose(
        z.plot().lines[1].get_ydata(), (z.reconstruct().flux.value - 1) * 1e6
    )
    assert len(z.plot_latent().collections) == 4 and len(z.network.plot_latents().axes) == 16


def test_a_pickled_embedding_is_small_and_whole(lc, signal):
    z = lc.to_vae_embedding(**signal)
    stored = pickle.dumps(z)
    assert len(stored) < 30_000
    assert np.array_equal(pickle.loads(stored).reconstruct().flux, z.reconstruct().flux)


@pytest.mark.parametrize("model", ["s-vrae", "multiview"])
def test_neighbours_are_of_different_stars_and_never_the_signals_own(model):
    reference = lkv.load_model(model).reference
    own = np.flatnonzero((reference.period < 5) & (reference.snr > 100))[0]
    period, duration = float(reference.period[own]), float(reference.duration[own])
    lc = lkv.simulate("k2", period=period, duration=duration, depth=reference.depth[own], seed=0)
    stars = dict(zip(reference.name, reference.star, strict=True))

    def stars_near(lc, ephemeris):
        near = lc.to_vae_embedding(ephemeris, model=model).neighbors(len(reference.mu))
        return [stars[name] for name in near["name"]]

    near = stars_near(lc, lc.ephemeris)
    assert len(near) == len(set(near)) == len(set(reference.star)) - 1
    other = lkv.simulate("k2", period=1.7 * period, seed=0)
    assert reference.star[own] in stars_near(other, other.ephemeris)
    other.meta.update(MISSION="Kepler", TARGETID=int(reference.star[own].split()[1]))
    assert reference.star[own] not in stars_near(other, other.ephemeris)


@pytest.mark.parametrize(("options", "model"), [({}, "multiview"), ({"model": "s-vrae"}, "s-vrae")])
def test_a_report_has_one_embedding(lc, signal, options, model):
    report = lc.vet(**signal, **options)
    assert report.embedding.model == report.neighborhood.model == lkv.load_model(model).label
    assert list(report.neighbors()["name"]) == list(report.embedding.neighbors()["name"])


def test_multi_view_files_keep_the_input_names_of_format_1(lc, signal):
    network = lc.to_vae_embedding(**signal, model="multiview").network
    names = [entry.name for entry in network._sessions["encoder"].get_inputs()]
    assert names == ["whole", "close", "noise", "scales"]
