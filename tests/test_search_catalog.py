"""From a folder of light curves to a table and a site."""

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import curve

import lightkurve_vae as lkv
from lightkurve_vae.catalog import rows, search_stars
from lightkurve_vae.cli import main

STAR = {"cadence": 1 / 48, "noise": 2e-4, "variability": 0}


def save(path, lc):
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({"time_btjd": lc.time.value, "flux": lc.flux.value}).to_csv(path, index=False)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "stars"
    inner = lkv.simulate(period=2.3, seed=1, **STAR)
    outer = lkv.simulate(period=5.9, epoch_time=1327.1, seed=1, **STAR)
    both = curve(inner.time.value, inner.flux * outer.flux)
    save(folder / "tic11_a.csv", both[:600])
    save(folder / "later" / "TIC_0011_b.csv", both[600:])
    (folder / "tic11_d.csv").write_text("".join(f"{day},{1 + day % 2 / 99}\n" for day in range(30)))
    (folder / "tic11_c.fits").write_text("cut short")
    save(folder / "tic22.csv", lkv.simulate(depth=0, seed=3, **STAR))
    (folder / "tic33.fits").write_text("cut short")
    save(folder / "<b>=my star.csv", lkv.simulate(period=3.7, seed=4, **STAR))
    return folder


def search(*args, **options):
    return lkv.search_catalog(*args, progress=False, **options)


def pages(site):
    """Those of signals, which have a thumbnail."""
    return sorted(f"pages/{path.stem}.html" for path in (site / "pages").glob("*.svg"))


def test_each_signal_and_each_star_without_one_has_a_row(folder):
    table = search(folder)
    assert list(table["name"]) == ["<b>=my star", "TIC 11", "TIC 11", "TIC 22", "TIC 33"]
    assert table["signal"].tolist() == [1, 1, 2, None, None]
    assert list(table["period"][:3]) == pytest.approx([3.7, 2.3, 5.9], rel=1e-3)
    assert list(table["verdict"]) == ["planet candidate"] * 3 + ["no signal", ""]
    assert "tic11_d.csv: It does not say how it counts time" in table["warnings"][1]
    assert "tic11_c.fits is damaged" in table["warnings"][1] and "damaged" in table["error"][4]


def test_patterns_and_light_curves_agree_with_find_transits(folder):
    lc = lkv.read(folder / "<b>=my star.csv")
    expected = lc.find_transits(progress=False)[0]
    for sources in (folder / "*star.csv", lc, [lc]):
        (row,) = search(sources)
        assert (row["snr"], row["p_planet"]) == pytest.approx((expected.snr, expected.p_planet))


def test_the_command_can_be_repeated_with_its_output_in_the_folder(folder, tmp_path, capsys):
    site, output = tmp_path / "site", folder / "found.csv"
    for _ in range(2):
        assert main(["search", str(folder), "-o", str(output), "--reports", str(site), "-q"]) == 0
        assert "4 stars, of which 1 failed; 3 signals" in capsys.readouterr().out
        assert sorted(pd.read_csv(output).report.dropna()) == pages(site)
    assert len(pages(site)) == 3 and all(
        p in (site / "index.html").read_text() for p in pages(site)
    )


def test_a_stopped_run_loses_and_repeats_no_row_or_page(folder, tmp_path, monkeypatch):
    site, output, written, read = tmp_path / "site", tmp_path / "found.ecsv", [], []
    write_page, read_star = rows.write_page, search_stars.read_star

    def stop_at_the_third(*args):
        written.append(write_page(*args))
        if len(written) == 3:
            raise KeyboardInterrupt
        return written[-1]

    monkeypatch.setattr(rows, "write_page", stop_at_the_third)
    monkeypatch.setattr("lightkurve_vae.catalog.workers._MOST_STARS_PER_TASK", 1)
    with pytest.raises(KeyboardInterrupt):
        search(folder, output, reports=site)
    monkeypatch.setattr(
        search_stars, "read_star", lambda e, flat: read.append(e[0].name) or read_star(e, flat)
    )
    search(folder, output, reports=site)
    assert read == ["TIC 11", "TIC 22", "TIC 33"]
    assert sorted(Table.read(output)["report"][:3]) == pages(site) == sorted(set(written))


def test_a_page_that_went_missing_is_made_again(lc, tmp_path, monkeypatch):
    run = {"output": tmp_path / "out.csv", "reports": tmp_path / "site", "progress": False}
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("lightkurve_vae.catalog.run.write", None)
        lkv.vet_catalog([(lc, lc.ephemeris)], **run)
    (page,) = pages(tmp_path / "site")
    (tmp_path / "site" / page).unlink()
    assert list(lkv.vet_catalog([(lc, lc.ephemeris)], **run)["report"]) == pages(tmp_path / "site")


def test_mistakes_are_refused_before_any_work(folder, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    for arguments, words in [
        ([folder, "-o", folder / "tic22.csv"], "one of the inputs"),
        ([tmp_path / "empty", "-o", tmp_path / "a.csv"], "no light curves"),
        ([folder, "-o", tmp_path / "a.csv", "--max-signals", "0"], "--max-signals must be"),
    ]:
        assert main(["search", *map(str, arguments)]) == 1
        assert words in capsys.readouterr().err


def test_the_runs_units_serve_only_files_that_state_none(lc, tmp_path):
    time, flux = lc.time.value, lc.flux.value
    np.savetxt(tmp_path / "bare.txt", np.transpose([time + 2167, 11 - 2.5 * np.log10(flux)]))
    np.savetxt(tmp_path / "stated.txt", np.transpose([time, flux * 1e6]), header="btjd flux_ppm")
    bare, stated = search(tmp_path, time_format="bkjd", flux_unit="mag")
    assert bare["epoch_bjd"] == pytest.approx(stated["epoch_bjd"], abs=1e-4)
    assert bare["depth"] == pytest.approx(stated["depth"], rel=1e-3)


def test_a_stars_page_that_cannot_be_drawn_stops_nothing(lc, tmp_path, monkeypatch):
    def broken(*_):
        raise RuntimeError("no ink")

    monkeypatch.setattr(search_stars, "write_star_page", broken)
    (row,) = search([lc], reports=tmp_path / "site")
    assert "no ink" in row["warnings"] and not row["error"] and not row["star_report"]
    assert [row["report"]] == pages(tmp_path / "site")
