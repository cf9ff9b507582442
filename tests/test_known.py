"""A run's signals beside the user's catalogues, and stellar values for a folder."""

import numpy as np
import pandas as pd
import pytest

import lightkurve_vae as lkv
from lightkurve_vae.catalog.summary import summary_of
from lightkurve_vae.cli import main

PERIOD, EPOCH = 3.5, 1326.4


def star(number, depth=3e-3, period=PERIOD, dec=-30.0):
    lc = lkv.simulate(period=period, epoch_time=EPOCH, depth=depth, cadence=10 / 1440, seed=number)
    lc.meta |= {"LABEL": f"TIC {number}", "RA": 40.0, "DEC": dec}
    return lc


def toi(number, period=PERIOD, epoch=2457000 + EPOCH, dec="-30:00:00", name=None):
    return {
        **{"TIC ID": number, "TOI": name or 100.01 + number, "TFOPWG Disposition": "PC"},
        **{"RA": "02:40:00", "Dec": dec, "Duration (hours)": 2.7},
        **{"Epoch (BJD)": epoch, "Epoch (BJD) err": 1e-3},
        **{"Period (days)": period, "Period (days) err": 1e-5},
    }


def searched(curves, **options):
    return lkv.search_catalog(curves, progress=False, **options)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (toi(1), "same"),
        (toi(1, PERIOD + 3e-4, 2457000 + EPOCH + 1500.9), "same"),
        (toi(1, 0.0, 2457000 + EPOCH + 2 * PERIOD), "same"),
        (toi(99), "same"),
        (toi(1, 2 * PERIOD), "alias"),
        (toi(2, dec="-30:01:00"), "nearby"),
        (toi(2, dec="-35:00:00"), "new"),
        (toi(2, epoch=2457001 + EPOCH, dec="-30:01:00"), "new"),
        (toi(1, 2 * PERIOD, 2457001 + EPOCH), "new"),
        (toi(1, 5.1), "new"),
    ],
)
def test_each_signal_is_placed_among_the_known_ones(row, expected):
    (found,) = searched([star(1)], known=pd.DataFrame([row]))
    name = f"TOI-{row['TOI']:.2f}"
    assert found["known"] == expected
    named = ("", "") if expected == "new" else (name, "PC")
    assert (found["known_name"], found["known_disposition"]) == named
    assert found["known_missed"] == name * (expected == "new" and row["TIC ID"] == 1)


def test_missed_signals_are_listed_and_bare_epochs_count_from_the_mission():
    binaries = pd.DataFrame({"star": ["TIC 1"], "epoch": [EPOCH], "period_days": [2 * PERIOD]})
    curves = [star(1), star(2, depth=0, dec=10.0), star(3, period=2.2, dec=20.0)]
    table = searched(curves, known=[pd.DataFrame([toi(2, dec="10:00:00")]), binaries])
    assert list(table["known"]) == ["alias", "", "new"]
    assert list(table["known_missed"]) == ["", "TOI-102.01", ""]
    assert "1  new, among the planet candidates" in summary_of(table)
    again = lkv.vet_catalog([(curves[0], PERIOD, EPOCH)], known=binaries, progress=False)
    assert again["known"][0] == "alias"


def test_a_table_that_cannot_be_read_stops_the_run_and_none_is_written_over(tmp_path):
    with pytest.raises(ValueError, match="No row has a period"):
        searched([star(1)], known=pd.DataFrame({"tic_id": [1]}))
    with pytest.raises(ValueError, match=r"Row 1: .* must be a number"):
        searched([star(1)], known=pd.DataFrame([toi(1, "soon")]))
    pd.DataFrame([toi(1)]).to_csv(path := tmp_path / "toi.csv", index=False)
    with pytest.raises(ValueError, match=r"toi\.csv"):
        searched([star(1)], output=path, known=path)


@pytest.mark.parametrize(
    "stars",
    [
        {"star": ["TIC 7"], "radius": [0.5], "logg": [4.75], "teff": [3800]},
        {"ID": [7], "Tmag": [11.0], "rad": [0.5], "e_rad": [0.02], "mass": [0.5]},
        {"file": ["tic7.csv"], "star_radius": [0.5]},
    ],
)
def test_a_table_of_stars_gives_a_folder_its_radii(stars, tmp_path, capsys):
    (folder := tmp_path / "curves").mkdir()
    for number in (7, 8):
        lc = star(number)
        curve = pd.DataFrame({"time_btjd": lc.time.value, "flux": lc.flux.value})
        curve.to_csv(folder / f"tic{number}.csv", index=False)
    pd.DataFrame(stars).to_csv(tmp_path / "stars.csv", index=False)
    pd.DataFrame([toi(7)]).to_csv(tmp_path / "toi.csv", index=False)
    options = ["--stars", tmp_path / "stars.csv", "--known", tmp_path / "toi.csv", "-q"]
    main(list(map(str, ["search", folder, "-o", tmp_path / "found.csv", *options])))
    table = pd.read_csv(tmp_path / "found.csv")
    assert table.planet_radius[0] == pytest.approx(0.5 * 109.1 * table.radius_ratio[0], rel=0.01)
    assert np.isnan(table.planet_radius[1]) and list(table.known) == ["same", "new"]
    assert "1  already known" in capsys.readouterr().out


def test_a_table_of_other_stars_is_refused():
    with pytest.raises(ValueError, match="none of the light curves"):
        searched([star(1)], stars={"star": ["TIC 2"], "radius": [1.0]})
