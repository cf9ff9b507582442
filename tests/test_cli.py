import pandas as pd
import pytest

from lightkurve_vae.cli import main


@pytest.fixture
def star(lc, tmp_path):
    pd.DataFrame({"time": lc.time.value, "flux": lc.flux.value}).to_csv(
        tmp_path / "star.csv", index=False
    )
    return str(tmp_path / "star.csv")


def test_the_demo_tells_a_planet_from_spots(tmp_path, capsys):
    assert main(["demo", "-o", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "a planet: planet candidate" in printed and "spots: no signal" in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["planet.png", "spots.png"]


def test_vet(star, tmp_path, capsys):
    ephemeris = ["--period", "3.5123", "--epoch", "2458326.4071", "--duration-hours", "2.8"]
    assert main(["vet", star, *ephemeris]) == 1
    assert "--time-format" in capsys.readouterr().err
    assert (
        main(["vet", star, *ephemeris, "--time-format", "btjd", "-o", str(tmp_path / "r.html")])
        == 0
    )
    assert "star: planet candidate" in capsys.readouterr().out and (tmp_path / "r.html").exists()
    assert main(["vet", star, "--detrend", "none", "--prior", "0.1"]) == 0
    assert "Period: 3.51" in capsys.readouterr().out


def test_catalog(star, tmp_path, capsys):
    (tmp_path / "list.csv").write_text(
        "file,period,epoch_time,duration_hours\nstar.csv,3.5123,1326.4071,2.8\nno.csv,1,1,1\n"
    )
    assert (
        main(
            [
                "catalog",
                str(tmp_path / "list.csv"),
                "-o",
                str(tmp_path / "out.csv"),
                "--results",
                "fit",
            ]
        )
        == 0
    )
    assert "2 signals, of which 1 failed" in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "out.csv").depth[0] == pytest.approx(0.003, rel=0.1)


def test_the_stars_options_and_no_refine(star, capsys):
    stale = ["--period", "3.5123", "--epoch", "1326.47", "--duration-hours", "2.8"]
    assert main(["vet", star, *stale, "--star-radius", "1", "--star-teff", "5700"]) == 0
    refined = capsys.readouterr().out
    assert "Planet radius: 5." in refined and "1326.47000" not in refined
    assert main(["vet", star, *stale, "--no-refine"]) == 0
    assert "1326.47000" in capsys.readouterr().out


def test_vet_takes_a_pixel_file(data_path, capsys):
    signals = pd.read_csv(data_path / "pixels" / "index.csv")
    row = signals[signals.file.str.startswith("kplr005562784")].iloc[0]
    ephemeris = ["--period", row.period_days, "--epoch", row.epoch]
    assert main(["vet", str(data_path / "pixels" / row.file), *map(str, ephemeris)]) == 0
    assert "likely false positive" in capsys.readouterr().out
