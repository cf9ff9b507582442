import numpy as np
import pandas as pd
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.classifier.inputs import classifier_inputs
from lightkurve_vae.classifier.probabilities import Classifier
from lightkurve_vae.cli import main

torch = pytest.importorskip("torch")

from lightkurve_vae.ephemeris.prepare import prepare  # noqa: E402
from lightkurve_vae.networks import losses  # noqa: E402
from lightkurve_vae.networks.export import arguments, build  # noqa: E402
from lightkurve_vae.networks.forest import Forest, _steps  # noqa: E402
from lightkurve_vae.networks.layers import LogNorm  # noqa: E402
from lightkurve_vae.training import loop  # noqa: E402
from lightkurve_vae.training.degrade import degraded  # noqa: E402
from lightkurve_vae.training.examples import Examples, passes_flags, read_example  # noqa: E402
from lightkurve_vae.views.fold import fold  # noqa: E402

SMALL = {"bins": 40, "latent": 3, "epochs": 3, "progress": False}


@pytest.fixture(scope="module")
def stars():
    return [
        lkv.simulate("k2", period=1 + i / 20, depth=1e-3 * (1 + i % 5), span=20, seed=i)
        for i in range(128)
    ]


@pytest.fixture(scope="module")
def survey(stars):
    return [
        {"lc": star, "ephemeris": star.ephemeris, "name": f"S{i}", "disposition": "mine"}
        for i, star in enumerate(stars[:48])
    ]


def test_the_architecture_is_the_papers():
    assert sum(weights.numel() for weights in build({"kind": "s-vrae"}).parameters()) == 211_338


def test_losses_and_layers_follow_their_equations():
    flux, mu, sigma = torch.randn(5, 30), torch.randn(5, 4), torch.rand(5, 4) + 0.1
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(normal(mu, sigma), normal(0, 1)).sum(1).mean()
    torch.testing.assert_close(losses.kl_divergence(mu, sigma), expected)
    assert losses.smse(flux, flux.mean(1, keepdim=True)) == pytest.approx(1)
    assert losses.msle(sigma, sigma * np.e) == pytest.approx(1)
    (norm := LogNorm()).adapt(sigma[:, 0])
    assert norm(sigma[:, 0]).std() == pytest.approx(1)
    torch.testing.assert_close(norm.reverse(norm(sigma)), sigma)


def test_the_forest_is_scikit_learns():
    with loop.seeded(0):
        numbers = torch.randn(300, 9)
    forest = Forest()
    boosted = forest.grow(numbers, (numbers[:, 0] * numbers[:, 1] > 0).float(), torch.ones(300), 0)
    np.testing.assert_allclose(
        forest(numbers), boosted.decision_function(_steps(numbers).numpy()), atol=1e-4
    )


@pytest.mark.parametrize("name", ["s-vrae", "vrae", "rae", "multiview", "vetter"])
@pytest.mark.parametrize("batch", [1, 128])
def test_exported_graphs_agree_with_their_torch_modules(stars, name, batch, monkeypatch):
    monkeypatch.setattr("lightkurve_vae.models.runner._BATCH", 128)
    network = Classifier.load() if name == "vetter" else lkv.load_model(name)
    folds = (fold(prepare(star, star.ephemeris), "median") for star in stars[:batch])
    examples = (
        (classifier_inputs(one, lkv.Star(1.2, 4.3, 6000)), {})
        if name == "vetter"
        else read_example(one, {}, name)
        for one in folds
    )
    inputs = Examples.of(examples).inputs | {"z": 0.3 * torch.randn(batch, 16)}
    module, rows = (
        network.to_torch(),
        [{key: value[i].numpy() for key, value in inputs.items()} for i in range(batch)],
    )
    for graph, method in module.GRAPHS.items():
        with torch.no_grad():
            expected = getattr(module, method)(**arguments(getattr(module, method), inputs))
        for found, wanted in zip(
            network.run(graph, rows), [expected] if name == "vetter" else expected, strict=True
        ):
            np.testing.assert_allclose(found, wanted, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "s-vrae"},
        {"model": "rae", "time_channel": False},
        {"model": "vrae", "schedule": "paper"},
        {"model": "multiview", "bins": None},
    ],
)
def test_a_trained_model_works_at_once(survey, stars, tmp_path, options):
    state = torch.get_rng_state()
    model = lkv.train(survey, tmp_path / "mine.vae", **SMALL | {"epochs": 8} | options)
    history = model.recipe["history"]
    assert history[-1]["validation"] < history[0]["validation"] and torch.equal(
        state, torch.get_rng_state()
    )
    z = stars[7].to_vae_embedding(stars[7].ephemeris, model=tmp_path / "mine.vae")
    assert len(z) == 3 and len(z.reconstruct()) == model.bins
    near = z.neighbors(len(survey))
    assert set(near["name"]) == {row["name"] for row in survey} - {"S7"}
    assert set(near["disposition"]) == {"mine"}
    assert model.reference.name[model.reference.nearest(z.mu, 1)[0][0]] == "S7"
    assert [path.name for path in tmp_path.iterdir()] == ["mine.vae"]


def test_a_killed_run_resumes_to_the_same_model(survey, tmp_path, monkeypatch):
    (tmp_path / "whole").mkdir()
    whole = lkv.train(survey, tmp_path / "whole" / "m.vae", **SMALL)
    epochs, train_epoch = [], loop._train_epoch

    def mortal(*arguments):
        epochs.append(arguments[-1])
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        return train_epoch(*arguments)

    monkeypatch.setattr(loop, "_train_epoch", mortal)
    with pytest.raises(KeyboardInterrupt):
        lkv.train(survey, tmp_path / "m.vae", **SMALL)
    with pytest.raises(ValueError, match="other data or settings"):
        lkv.train(survey, tmp_path / "m.vae", **SMALL, seed=1)
    assert lkv.train(survey, tmp_path / "m.vae", **SMALL).label == whole.label
    assert epochs == [0, 1, 2, 2]


def test_fine_tuning_a_bundled_model_on_ready_folds(stars, tmp_path):
    folds = [star.fold_global(star.ephemeris) for star in stars[:40]]
    model = lkv.train(
        folds, tmp_path / "tuned.vae", fine_tune=True, select=True, epochs=1, progress=False
    )
    assert (
        model.recipe["parent"] == lkv.load_model().label
        and model.recipe["history"][0]["validation"] < 0.5
    )


def test_the_selection_follows_the_papers_flags():
    table = pd.DataFrame(
        {
            "koi_fpflag_nt": [0, 1, 0, 0],
            "koi_fpflag_ss": [0, 0, 1, 0],
            "koi_score": [0.55, 1, 1, 0.5],
        }
    )
    assert list(passes_flags(table)) == [True, False, False, False] and passes_flags({})


def test_unusable_training_sets(survey, tmp_path):
    spoiled = [row | {"lc": row["lc"] * np.nan} for row in survey]
    for signals, words in (
        ([], "empty"),
        (survey[:5], "5 were given"),
        (spoiled, "Signal 1 of 48.*NaN"),
    ):
        with pytest.raises(ValueError, match=words):
            lkv.train(signals, tmp_path / "m.vae", **SMALL)
    assert not list(tmp_path.iterdir())


def test_the_command_line_trains(stars, tmp_path, capsys):
    lines = ["file,period,epoch_time"]
    for number, star in enumerate(stars[:33]):
        pd.DataFrame({"time": star.time.value, "flux": star.flux.value}).to_csv(
            tmp_path / f"{number}.csv"
        )
        lines.append(
            f"{number}.csv,{star.ephemeris.period.value},{star.ephemeris.epoch_time.value}"
        )
    (tmp_path / "list.txt").write_text("\n".join(lines))
    assert (
        main(
            [
                "train",
                str(tmp_path / "list.txt"),
                "-o",
                str(tmp_path / "m.vae"),
                "--bins",
                "30",
                "--epochs",
                "1",
            ]
        )
        == 0
    )
    assert lkv.load_model(tmp_path / "m.vae").label in capsys.readouterr().out


def test_a_degraded_copy_is_the_same_dip_in_worse_photometry(lc):
    folded, rng = fold(prepare(lc, lc.ephemeris), "lightkurve"), np.random.default_rng(0)
    copies = [degraded(folded, rng) for _ in range(20)]
    depths, snrs = np.transpose([(copy.dips.depth, copy.dips.snr) for copy in copies])
    assert np.all((depths > 0.45 * folded.dips.depth) & (depths < 1.2 * folded.dips.depth))
    assert 7 < snrs.min() < np.median(snrs) < 0.6 * folded.dips.snr
    assert max(copy.signal.cadence for copy in copies) > 3 * folded.signal.cadence
