import csv
import errno
import os
import signal as os_signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress

import astropy.units as u
import joblib
import numpy as np
import pandas as pd
import pytest
from astropy.table import QTable, Table
from helpers import curve

import lightkurve_vae as lkv
from lightkurve_vae.catalog.journal import Journal
from lightkurve_vae.catalog.rows import Vetting
from lightkurve_vae.catalog.workers import each_star
from lightkurve_vae.ephemeris import listed_signals as stars
from lightkurve_vae.inputs.lists.signal_list import Entry
from lightkurve_vae.output.lock import sole_writer

HEADER = "file,period,epoch_time,duration_hours,time_format\n"


def save(path, lc):
    pd.DataFrame({"time": lc.time.value, "flux": lc.flux.value}).to_csv(path, index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("stars")
    for number in range(3):
        save(
            path / f"KIC{1000 + number}.csv",
            lkv.simulate("k2", period=3 + number, epoch_time=1980, duration=0.125, seed=number),
        )
    (path / "broken.fits").write_text("not FITS")
    rows = [f"KIC{1000 + n}.csv,{3 + n},1980,3,bkjd\n" for n in (2, 0, 1)]
    (path / "good.csv").write_text(HEADER + "".join(rows))
    bad = [
        "broken.fits,3,1980,3,\n",
        "absent.csv,3,1980,3,\n",
        "KIC1000.csv,x,1980,3,bkjd\n",
        ",3,1980,3,\n",
    ]
    (path / "mixed.csv").write_text(HEADER + "".join([rows[0], *bad, *rows[1:]]))
    return path


def vet(*args, **options):
    return lkv.vet_catalog(*args, progress=False, **options)


def assert_same(table, expected):
    for name in ("period", "lpp", "p_planet", "mu_3", "radius_ratio"):
        np.testing.assert_allclose(table[name], expected[name], atol=1e-5)


def test_rows_agree_with_single_calls_and_bad_ones_stop_nothing(folder):
    table = vet(folder / "mixed.csv")
    assert [bool(error) for error in table["error"]] == [
        False,
        True,
        True,
        True,
        True,
        False,
        False,
    ]
    assert "absent.csv" in table["error"][2] and "'x'" in table["error"][3] and table["lpp"].mask[1]
    lines = (folder / "mixed.csv").read_text().splitlines()[1:]
    for row, line in zip(table, lines, strict=True):
        if row["error"]:
            continue
        report = lkv.read(folder / row["file"], time_format="bkjd").vet(
            float(line.split(",")[1]), 1980, 3 * u.hour
        )
        found = [
            row["lpp"],
            row["p_transit"],
            row["p_planet"],
            row["radius_ratio"],
            *(row[f"mu_{i}"] for i in range(16)),
        ]
        expected = [
            report.likeness.lpp,
            report.p_transit,
            report.p_planet,
            report.fit.radius_ratio,
            *report.embedding.mu,
        ]
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert (row["verdict"], row["embedding_model"]) == (report.verdict, report.embedding.model)


@pytest.mark.parametrize(
    "text",
    [
        "My signals\n\nFILE;Period;Epoch_Time;DURATION_HOURS;time_format\n"
        ";;;;\nKIC1002.csv;5,0;1980;3;BKJD\n",
        "file\tperiod\tepoch_time\tduration_hours\n KIC1002.csv \t5\t1980\t3\n",
        'file,period,epoch_time,duration_hours,notes\nKIC1002.csv,5,1980,3,"two\nlines"\n',
        "# file period epoch_time duration_hours\nKIC1002.csv  5 1980 3\n",
        "# COLUMN kepid: KepID\n#\nkepid,kepoi_name,koi_period,koi_time0bk,koi_duration\n"
        "1002,K1.01,5,1980,3\n",
        "kepid,tce_plnt_num,tce_period,tce_time0bk,tce_duration\n1002,1,5,1980,3\n",
    ],
)
def test_forms_of_a_list(folder, tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    assert_same(vet(tmp_path / "list.csv", folder=folder), vet(folder / "good.csv")[:1])


@pytest.mark.parametrize(
    "header",
    [
        "toi,tid,pl_orbper,pl_tranmid,pl_trandurh",
        "TOI,TIC ID,Period (days),Epoch (BJD),Duration (hours)",
    ],
)
def test_toi_tables_find_all_of_a_stars_files(lc, tmp_path, header):
    for sector, half in enumerate((lc[:1800], lc[1800:])):
        save(
            tmp_path / f"tess2018206045859-s000{sector}-0000000000123456-0120.csv",
            curve(half.time.jd, half.flux, "jd"),
        )
    (tmp_path / "tois.txt").write_text(
        f"{header}\n101.01,123456,3.5123,2458326.4071,2.8\n102.01,777,3,2458326,2\n"
    )
    table = vet(tmp_path / "tois.txt")
    assert list(table["name"]) == ["TOI-101.01", "TOI-102.01"] and "TIC 777" in table["error"][1]
    assert table["events"][0] == 8 and table["verdict"][0] == "planet candidate"


def test_light_curve_objects_and_chosen_results(lc, signal):
    row = {
        "period": 3.5123,
        "epoch_time": 1326.4071,
        "duration_hours": signal["duration"].value * 24,
    }
    frame = pd.DataFrame([row]).assign(file=pd.Series([None], dtype=object))
    frame.at[0, "file"] = lc
    for signals in ([row | {"file": lc}], [(lc, lc.ephemeris)], [{"lc": lc} | signal], frame):
        table = vet(signals, results=["likeness", "view"])
        assert table["lpp"][0] == pytest.approx(lc.transit_likeness(**signal).lpp)
        assert table["view_150"][0] == pytest.approx(lc.fold_global(**signal).flux.value[150])
        assert "p_transit" not in table.colnames
    assert vet([lc], results="likeness")["period"][0] == pytest.approx(3.5123, rel=1e-3)


@pytest.mark.parametrize("kind", [Table, QTable])
def test_astropy_tables_with_units_and_masks(folder, kind):
    signals = kind(Table.read(folder / "good.csv"), masked=True)
    signals["period"] = np.array(signals["period"]) * 24 * u.hour
    assert_same(vet(signals, folder=folder), vet(folder / "good.csv"))
    signals["duration_hours"].mask[0] = True
    estimated = vet(signals, folder=folder)["duration_hours"][0]
    assert estimated != 3 and estimated == pytest.approx(3, rel=0.15)


def test_a_star_is_read_once_and_its_other_signals_are_excluded(lc, signal, monkeypatch):
    other = lkv.simulate(period=5.3, depth=0.02, cadence=10 / 1440, noise=0, seed=1)
    both, reads, read = curve(lc.time.value, lc.flux * other.flux), [], stars.read_curve
    monkeypatch.setattr(stars, "read_curve", lambda *a, **k: reads.append(1) or read(*a, **k))
    table = vet([(both, lc.ephemeris), (both, other.ephemeris), (both, lc.ephemeris)])
    assert len(reads) == 1 and "was not excluded" in table["warnings"][0]
    np.testing.assert_allclose(
        table["lpp"][[0, 2]], both.vet(**signal, exclude=other.ephemeris).likeness.lpp
    )


@pytest.mark.parametrize("suffix", ["ecsv", "csv", "fits", "parquet"])
def test_outputs_read_back(folder, tmp_path, suffix):
    table = vet(folder / "mixed.csv", tmp_path / f"out.{suffix}")
    (path,) = tmp_path.iterdir()
    stored, good = Table.read(path), table["error"] == ""
    assert stored.colnames == table.colnames and np.ma.is_masked(stored["p_planet"][1])
    assert_same(stored[good], table[good])
    assert [str(x) == "True" for x in stored["is_transit_like"]] == list(good)


def test_names_stay_text_in_a_spreadsheet(lc, tmp_path):
    names = ["=1+1", "<script>", "@home", "-5", "plain, with a comma"]
    vet(
        [{"name": name, "lc": lc.copy(), "ephemeris": lc.ephemeris} for name in names],
        tmp_path / "out.csv",
        results="likeness",
    )
    with open(tmp_path / "out.csv", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [
            "'=1+1",
            "<script>",
            "'@home",
            "'-5",
            names[4],
        ]


def test_refusals_come_before_any_work(folder, tmp_path):
    (tmp_path / "list.csv").write_text("file,per,epoch_time\nKIC1000.csv,3,1980\n")
    for arguments, words in [
        ((folder / "good.csv", folder / "good.csv"), "one of the inputs"),
        ((folder / "good.csv", tmp_path / "out.xlsx"), "must end in"),
        ((folder / "good.csv", tmp_path / "no" / "out.csv"), "folder that exists"),
        ((tmp_path / "list.csv",), "Rename it to 'period'"),
        (([],), "empty"),
    ]:
        with pytest.raises(ValueError, match=words):
            vet(*arguments)


def test_a_failed_write_keeps_the_old_output_and_the_work(folder, tmp_path, monkeypatch):
    def fail(table, file, **options):
        file.write("half")
        raise OSError("disk full")

    (output := tmp_path / "out.csv").write_text("good")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk full"):
        patch.setattr(Table, "write", fail)
        vet(folder / "good.csv", output)
    assert output.read_text() == "good"
    monkeypatch.setattr(Vetting, "__call__", None)
    assert len(vet(folder / "good.csv", output)) == 3


def finished_stars(journal):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{journal}?mode=ro", uri=True)) as database,
    ):
        return database.execute("SELECT COUNT(*) FROM stars").fetchone()[0]
    return 0


def test_a_killed_run_resumes_without_losing_or_repeating_rows(folder, tmp_path, monkeypatch):
    for number in range(100):
        (tmp_path / f"{number}.csv").write_bytes((folder / "KIC1000.csv").read_bytes())
    (tmp_path / "list.txt").write_text(
        HEADER + "".join(f"{n}.csv,3,1980,{3 + n / 100},bkjd\n" for n in range(100))
    )
    output, journal = tmp_path / "out.ecsv", tmp_path / "out.ecsv.partial"
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "lightkurve_vae",
            "catalog",
            tmp_path / "list.txt",
            "-o",
            output,
            "-q",
        ]
    ) as process:
        while not finished_stars(journal) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(os_signal.SIGKILL)
    assert not output.exists()
    done, redone, work = finished_stars(journal), [], Vetting.__call__
    monkeypatch.setattr(
        Vetting, "__call__", lambda self, star: redone.append(star) or work(self, star)
    )
    table = vet(tmp_path / "list.txt", output)
    assert 0 < len(redone) <= 100 - done and not journal.exists()
    assert list(table["file"]) == [f"{n}.csv" for n in range(100)] and not any(table["error"])


def test_workers_agree_with_one(folder):
    assert_same(vet(folder / "good.csv", n_jobs=2), vet(folder / "good.csv"))


def test_a_dask_cluster_agrees_with_one_worker(folder, lc):
    distributed = pytest.importorskip("distributed")
    local = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local, distributed.Client(local) as client, joblib.parallel_config(backend="dask"):
        from_files, from_objects = vet(folder / "good.csv"), vet([(lc, lc.ephemeris)] * 2)
        searched = lkv.search_catalog(folder / "KIC*.csv", time_format="bkjd", progress=False)
        assert any(client.run(lambda: "lightkurve_vae.catalog.rows" in sys.modules).values())
    np.testing.assert_allclose(searched["period"], [3, 4, 5], rtol=1e-3)
    assert_same(from_files, vet(folder / "good.csv"))
    assert_same(from_objects, vet([(lc, lc.ephemeris)] * 2))


@pytest.mark.parametrize("row", ["a.csv,three,1980,3", "a.cvs,3,1980,3", "a.csv,3,1980,3,bkjd,x"])
def test_a_light_curve_is_never_the_output(folder, tmp_path, row):
    (tmp_path / "a.csv").write_bytes(before := (folder / "KIC1000.csv").read_bytes())
    (signals := tmp_path / "list.csv").write_text(HEADER + row)
    for write in (vet, lkv.train):
        for output in (tmp_path / "a.csv", signals):
            with pytest.raises(ValueError, match="Choose another name"):
                write(signals, output)
    assert (tmp_path / "a.csv").read_bytes() == before


def test_a_second_run_on_one_output_is_refused(folder, tmp_path):
    with sole_writer(tmp_path / "out.csv"), pytest.raises(ValueError, match="Another run"):
        vet(folder / "good.csv", tmp_path / "out.csv")
    assert len(vet(folder / "good.csv", tmp_path / "out.csv")) == 3


def test_a_full_disk_gives_one_line_and_keeps_the_finished_rows(folder, tmp_path, monkeypatch):
    add = Journal.add

    def fill_up(journal, stars):
        add(journal, stars)
        journal._database.execute("PRAGMA max_page_count = 1")
        add(journal, {"more": [{"name": "x" * 10**5}]})

    monkeypatch.setattr(Journal, "add", fill_up)
    with pytest.raises(OSError, match=r"disk is full.*are kept"):
        vet(folder / "good.csv", tmp_path / "out.csv")
    assert finished_stars(tmp_path / "out.csv.partial") == 1


def test_a_killed_worker_gives_one_line():
    stars = [[Entry(row)] for row in range(2)]
    with pytest.raises(ChildProcessError, match="A worker was killed"):
        list(each_star(stars, lambda _: os._exit(1), None, 2))


@pytest.mark.parametrize("suffix", ["ecsv", "csv", "fits", "parquet"])
def test_the_users_columns_are_kept_and_comments_counted(folder, tmp_path, suffix, capsys):
    (tmp_path / "list.txt").write_text(
        "file,period,epoch_time,SNR,code,Gaia ID,note\n"
        "KIC1000.csv,3,1980,9.5,007,5707485527450614656,été\n"
        "#KIC1001.csv,4,1980,,,,\n"
        "absent.csv,4,1980,,12,,\n",
        encoding="utf-8",
    )
    table = vet(tmp_path / "list.txt", tmp_path / f"out.{suffix}", folder=folder, summary=True)
    assert list(table["code"]) == ["007", "12"] and table["note"][0] == "été"
    stored = Table.read(tmp_path / f"out.{suffix}")
    assert stored["Gaia ID"][0] == 5707485527450614656 and stored["input_SNR"][0] == 9.5
    assert "1  lines of the list skipped as comments" in capsys.readouterr().out


def test_stars_that_share_an_ephemeris_are_flagged():
    def star(name, period=3.5, epoch=1326.4):
        lc = lkv.simulate(period=period, epoch_time=epoch, cadence=1 / 48, seed=len(name))
        lc.meta["LABEL"] = name
        return lc, lc.ephemeris

    signals = [star("TIC 1"), star("TIC 22", 3.5003, 1329.91), star("TIC 333", 7.0)]
    signals += [star("other epoch", epoch=1327.4), star("other period", 3.53)]
    signals += [star("TIC 9", 2.2), star("TIC 9", 2.2)]
    table = vet(signals, results="likeness")
    assert list(table["contamination"]) == [True] * 3 + [False] * 4
    assert table["shares_ephemeris_with"][0] == "TIC 22, TIC 333"
    assert "contamination" in table["flags"][0] and "Another star" in table["warnings"][0]


def test_a_rows_star_replaces_that_of_the_header(lc):
    lc.meta.update(RADIUS=2.0, LOGG=4.0, TEFF=6000)
    row = {"lc": lc, "ephemeris": lc.ephemeris}
    table = vet([row, row | {"lc": lc.copy(), "Stellar Radius (R_Sun)": 0.8}])
    assert table["planet_radius"][1] == pytest.approx(0.4 * table["planet_radius"][0], rel=0.03)


def test_a_read_only_folder_is_refused_before_any_work(folder, tmp_path, monkeypatch):
    def refuse(**options):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    with pytest.raises(ValueError, match=r"Cannot write in .*: Read-only file system"):
        vet(folder / "good.csv", tmp_path / "out.csv")
