"""A run loses nothing: not to a typo, a second run, an odd file, a locale or a full disk."""

import os
import pickle
import sqlite3
import subprocess
import sys
import time
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from helpers import curve
from stars import START, dimmed, noisy, sectors

import lightkurve_vae as lkv
from lightkurve_vae.cli import main
from lightkurve_vae.inputs.lists.star_folder import star_of_name
from lightkurve_vae.output import lock

TIME = sectors(minutes=30)
PLAIN_LOCALE = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def planet(seed=0, period=3.3, time=TIME, depth=3e-3, hours=2.8):
    return noisy(time, dimmed(time, period, START + 5, hours, depth), seed)


def save(path, lc):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        pd.DataFrame({"time_btjd": lc.time.value, "flux": lc.flux.value}).to_csv(file, index=False)
    return path


def search(*args, **options):
    return lkv.search_catalog(*args, progress=False, **options)


def vet(*args, **options):
    return lkv.vet_catalog(*args, progress=False, **options)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_run_that_read_nothing_writes_nothing(tmp_path, capsys):
    save(tmp_path / "sector1/a.csv", planet())
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk/a.fits").write_text("cut short")
    output, site = tmp_path / "found.csv", tmp_path / "site"
    search(tmp_path / "sector1", output, reports=site)
    before = contents(tmp_path)
    for sources in ("sectr1", "sector1/*.fits"), ("sector1", "sectr2"):
        with pytest.raises(ValueError, match="no file or folder"):
            search([tmp_path / name for name in sources], output, reports=site)
    assert search(tmp_path / "junk", output, reports=site)["error"][0]
    assert vet([{"file": "b.csv"}], tmp_path / "new.csv", reports=tmp_path / "new/site")["error"][0]
    assert main(["search", str(tmp_path / "junk"), "-o", str(output), "-q"]) == 1
    assert "nothing was written" in capsys.readouterr().out
    assert contents(tmp_path) == before


def test_a_run_that_read_nothing_keeps_a_stopped_runs_rows(tmp_path, monkeypatch):
    save(tmp_path / "a.csv", planet())
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("lightkurve_vae.catalog.run.write", None)
        search(tmp_path / "a.csv", tmp_path / "out.ecsv")
    vet([{"file": "absent.csv"}], tmp_path / "out.ecsv")
    assert (tmp_path / "out.ecsv.partial").exists()


def kinds_of_signal():
    """Noise, a lone transit, two transits years apart, and a plain planet."""
    apart = sectors((0, 27), 30)
    return {
        "noise": planet(1, depth=1e-7),
        "lone": planet(2, 200, sectors((0, 1), 30), 6e-3, 7),
        "aliases": planet(3, 27.4 * 27 / 19, apart, 5e-3, 5),
        "planet": planet(4),
    }


def test_a_list_keeps_what_its_ephemerides_know():
    signals = [(lc, lc.find_ephemeris(progress=False)) for lc in kinds_of_signal().values()]
    table = vet(signals)
    assert list(table["verdict"]) == [lc.vet(found).verdict for lc, found in signals]
    assert list(table["verdict"][:2]) == ["no signal", "single transit"]
    assert len(table["alias_periods"][2].split()) == len(signals[2][1].aliases) > 0
    assert table["period_err"][3] == signals[3][1].period_err.value


@pytest.mark.parametrize("suffix", ["csv", "ecsv", "fits", "parquet"])
def test_a_result_table_is_a_list(tmp_path, suffix):
    data = tmp_path / "before/my data"
    for number, (name, lc) in enumerate(kinds_of_signal().items(), 1):
        save(data / f"-{name} é TIC {number} a.csv", lc[:700])
        save(data / f"later/TIC {number} b.csv", lc[700:])
    save(data / os.fsdecode(b"\xe9toile.csv"), planet(5, 4.1))
    save(data / "#1.csv", planet(6, 2.7))
    (tmp_path / "before/results").mkdir()
    first = search(data, tmp_path / f"before/results/found.{suffix}")
    in_memory = vet(first)
    (tmp_path / "before").rename(tmp_path / "moved")
    for again in (in_memory, vet(tmp_path / f"moved/results/found.{suffix}")):
        assert list(again["verdict"]) == list(first["verdict"]) and len(first) == 6
        seen = ~first["signal"].mask
        for after, before in zip(
            again["alias_periods"][seen], first["alias_periods"][seen], strict=True
        ):
            assert list(map(float, after.split())) == pytest.approx(
                list(map(float, before.split()))
            )
        for name in ("single", "false_alarm_probability", "events"):
            assert list(again[name][seen]) == pytest.approx(list(first[name][seen]))


def test_a_result_table_leaves_out_what_its_search_did(tmp_path):
    """The binary's secondary eclipse has no row, and must not be left in the planet's fold."""
    binary = dimmed(TIME, 4.7, START + 1, 3, 0.03) * dimmed(TIME, 4.7, START + 3, 3, 0.01)
    save(tmp_path / "a.csv", planet() * binary)
    first = search(tmp_path / "a.csv", tmp_path / "found.csv")
    again = vet(tmp_path / "found.csv")
    assert len(first) == 2 and first["excluded"][1].count("|") == 1
    assert list(again["snr"]) == pytest.approx(list(first["snr"]), rel=1e-3)


def test_a_table_of_the_last_release_is_a_list(tmp_path):
    """It lacks the columns that say where its files are and that a transit is single."""
    stars = kinds_of_signal()
    for name in ("lone", "planet"):
        save(tmp_path / f"{name}.csv", stars[name])
    first = search(tmp_path)
    first.remove_columns(["folder", "single", "alias_periods", "searched_span", "excluded"])
    again = vet(first, folder=tmp_path)
    assert list(again["verdict"]) == ["single transit", "planet candidate"]
    assert list(again["false_alarm_probability"]) == list(first["false_alarm_probability"])


@pytest.mark.parametrize("name", ["small.ecsv", "searched.csv", "searched.fits"])
def test_stored_tables_open_whole(name):
    path = Path(__file__).parent / "format_1" / name
    stored = Table.read(path)
    odd = lkv.sample_anomalies(path, k=1)
    assert len(odd) == len(stored) and odd.colnames[3:] == stored.colnames
    assert sorted(odd["period"]) == sorted(stored["period"])


def test_files_that_count_from_different_days_can_be_vetted_again(tmp_path):
    lc = planet()
    save(tmp_path / "TIC 5 a.csv", lc[:600])
    later = {"BJD - 2450000": lc.time.value[600:] + 7000, "flux": lc.flux.value[600:]}
    pd.DataFrame(later).to_csv(tmp_path / "TIC 5 b.csv", index=False)
    first = search(tmp_path)
    assert vet(first)["snr"][0] == pytest.approx(first["snr"][0], rel=0.01)


def test_a_second_run_leaves_the_first_ones_pages(tmp_path):
    site = tmp_path / "site"
    first = search(save(tmp_path / "a/star.csv", planet()), reports=site)["report"][0]
    before = (site / first).read_bytes()
    second = search(save(tmp_path / "b/star.csv", planet(1, 4.4)), reports=site)["report"][0]
    assert second != first and (site / first).read_bytes() == before
    assert str(tmp_path) not in (site / "index.html").read_text()


@pytest.mark.parametrize(
    "date",
    [
        "240115",
        "150124",
        "15012024",
        "20240115",
        "202401",
        "2024015",
        "240115_123005",
        "2401151230",
    ],
)
@pytest.mark.parametrize("pattern", ["WASP-1_tess_{}.csv", "{}_k2_WASP-1.csv"])
def test_a_date_is_no_star_number(pattern, date):
    star = star_of_name(pattern.format(date))
    assert star is None or star.catalogue is None


@pytest.mark.parametrize(
    "name", ["tic240115.csv", "tess2018206045859-s0001-0000000000240115-0120-s_lc.fits"]
)
def test_a_star_number_may_look_like_a_date(name):
    assert str(star_of_name(name)) == "TIC 240115"


def test_links_are_followed_once_and_what_cannot_be_read_is_listed(tmp_path, monkeypatch):
    data = tmp_path / "data"
    save(tmp_path / "store/a.csv", planet())
    save(data / "secret.csv", planet(1))
    save(data / "closed/tic7.csv", planet(2))
    for name, target in {"one": "store", "two": "store", "loop": "data", "off": "absent"}.items():
        (data / name).symlink_to(tmp_path / target)

    def refusing(real, name):
        def call(path, *args, **options):
            if Path(path).name == name:
                raise PermissionError(13, "Permission denied", str(path))
            return real(path, *args, **options)

        return call

    # Permission bits do not stop root.
    monkeypatch.setattr(Path, "open", refusing(Path.open, "secret.csv"))
    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name), "closed"))
    rows = {row["file"]: row["error"] or row["verdict"] for row in search(data)}
    assert rows.keys() == {"closed", "off", "secret.csv", "one/a.csv"}
    assert "Permission denied" in rows["closed"] and "Permission denied" in rows["secret.csv"]
    assert rows["one/a.csv"] == "planet candidate"
    assert "could not be read: closed" in vet([{"tic": 7}], folder=data)["error"][0]


def test_tables_and_summaries_are_written_in_any_locale(tmp_path):
    save(tmp_path / "a.csv", planet())
    rows = "name,file,period,epoch_time,note\nπ Men,a.csv,3.3,1405,±\nτ Cet,b.csv,3,1405,\n"
    (tmp_path / "list.txt").write_text(rows, encoding="utf-8")
    script = (
        "import lightkurve_vae as lkv\n"
        "for name in ('out.csv', 'out.ecsv'):\n"
        "    lkv.vet_catalog('list.txt', name, progress=False, summary=True)\n"
        "    lkv.sample_neighbors(name, 0)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=PLAIN_LOCALE, check=True)
    assert all("π Men".encode() in (tmp_path / f"out.{x}").read_bytes() for x in ("csv", "ecsv"))


@pytest.mark.parametrize("offset", [2457000, 57000])
def test_two_clocks_are_refused(offset):
    lc = curve(TIME + offset * (TIME > START + 13), planet().flux.value)
    with pytest.raises(ValueError, match=r"limit is 50,000.*two clocks"):
        lc.find_transits()


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and ") Z" not in stat.read_text()


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="reads /proc")
def test_workers_end_with_a_killed_run(tmp_path):
    script = (
        "import os, pathlib, time\n"
        "from lightkurve_vae.catalog.workers import each_star\n"
        "from lightkurve_vae.inputs.lists.signal_list import Entry\n"
        "work = lambda _: (pathlib.Path(str(os.getpid())).touch(), time.sleep(100))\n"
        "list(each_star([[Entry(0)], [Entry(1)]], work, None, 2))"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as run:
        while len(workers := list(tmp_path.iterdir())) < 2 and run.poll() is None:
            time.sleep(0.1)
        run.kill()
    deadline = time.monotonic() + 30
    while any(is_running(path.name) for path in workers) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(workers) == 2 and not any(is_running(path.name) for path in workers)


def _add_one(number):
    return number + 1


def test_a_damaged_or_full_cache_of_compiled_code_stops_nothing(tmp_path, monkeypatch):
    import numba

    from lightkurve_vae.numerics.compiled import compiled

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiled(_add_one)(1) == 2
    for suffix in ("nbc", "nbi"):
        (path,) = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(path.read_bytes()[:30])
        assert compiled(_add_one)(1) == 2
        mended = compiled(_add_one)
        assert mended(1) == 2 and mended.stats.cache_hits

    def full(*args, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(pickle, "dump", full)
    assert compiled(_add_one)(1.5) == 2.5


def test_a_disk_without_locks_is_no_second_run(tmp_path, monkeypatch):
    def refuse(path):
        error = sqlite3.OperationalError("database is locked")
        error.sqlite_errorcode = sqlite3.SQLITE_BUSY
        raise error

    monkeypatch.setattr(lock, "_locked", refuse)
    search(save(tmp_path / "a.csv", planet()), tmp_path / "out?#.csv", reports=tmp_path / "site")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "out?#.csv", "site"]


def test_threads_leave_the_warning_filters_as_they_were(tmp_path):
    for number in range(16):
        planet(number).to_fits(tmp_path / f"{number}.fits")
    rows = [{"file": f"{number}.fits", "period": 3.3, "epoch_time": 1405} for number in range(16)]
    vet(rows[:1], folder=tmp_path)
    before = list(warnings.filters)
    with joblib.parallel_config(backend="threading"):
        table = vet(rows, folder=tmp_path, n_jobs=8)
    assert warnings.filters == before and np.all(table["verdict"] == "planet candidate")
