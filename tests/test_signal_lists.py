"""Lists of signals as archives and people write them."""

import warnings

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Table
from astropy.time import Time
from helpers import curve

import lightkurve_vae as lkv
from lightkurve_vae.inputs.lists.signal_list import read_entries
from lightkurve_vae.inputs.lists.star_folder import star_of_name


def entry_of(tmp_path, text, file="a.csv"):
    (tmp_path / file).write_text("")
    (tmp_path / "list.txt").write_text(text)
    (entry,) = read_entries(tmp_path / "list.txt")
    return entry


def assert_is_the_signal(entry):
    assert not entry.error
    epoch = entry.epoch_time.jd if isinstance(entry.epoch_time, Time) else entry.epoch_time
    assert u.Quantity(epoch, u.day).value == pytest.approx(2458326.5, abs=1e-6)
    assert u.Quantity(entry.period, u.day).value == pytest.approx(3.5)
    assert u.Quantity(entry.duration, u.day).value == pytest.approx(0.125)


@pytest.mark.parametrize(
    "text",
    [
        "file,Period (hours),T0 (BTJD),Duration (min)\na.csv,84,1326.5,180",
        "file,period [d],Epoch (BJD-2450000),duration_hrs\na.csv,3.5,8326.5,3",
        "file Period (days) Epoch (TBJD) Duration (days)\na.csv 3.5 1326.5 0.125",
        "file,period,period_err,epoch_mjd,duration\na.csv,3.5,0.1,58326,0.125",
        "file,period,epoch_btjd,duration\na.csv,3.5,2458326.5,0.125",
        "# COLUMN pl_trandur: Transit Duration [days]\n"
        "pl_name,hostname,tic_id,pl_orbper,pl_tranmid,pl_trandur\nb,X,TIC 555,3.5,2458326.5,0.125",
        "TIC ID,CTOI,Transit Epoch (BJD),Period (days),Period (days) Error,Duration (hrs)\n"
        "555,555.01,2458326.5,3.5,0.1,3",
        "CTOI,Midpoint (BJD),Period (days),Duration (hours)\n555.01,2458326.5,3.5,3",
    ],
)
def test_units_in_a_list_are_used(tmp_path, text):
    assert_is_the_signal(entry_of(tmp_path, text, "tic555.csv"))


@pytest.mark.filterwarnings("error")
def test_an_ipac_download_and_its_stellar_columns(tmp_path):
    cells = {
        "epic_hostname": ("EPIC 201234567", None),
        "tic_id": ("TIC 99", None),
        "ra": (172.3, "degrees"),
        "pl_orbper": (3.5, "days"),
        "pl_tranmid": (2458326.5, "BJD"),
        "pl_trandur": (3.0, "hours"),
        "st_rad": (0.8, "Solar Radius"),
        "st_raderr1": (0.02, "Solar Radius"),
        "st_teff": (5100, "K"),
    }
    table = Table({name: [value] for name, (value, _) in cells.items()})
    with warnings.catch_warnings(action="ignore"):
        for name, (_, unit) in cells.items():
            table[name].unit = unit
        table.write(tmp_path / "k2.tbl", format="ascii.ipac")
    (tmp_path / "ktwo201234567-c01_llc.fits").write_text("")
    for signals in (table, tmp_path / "k2.tbl"):
        (entry,) = read_entries(signals, tmp_path)
        assert_is_the_signal(entry)
        assert entry.stellar == {"RADIUS": 0.8, "RADIUS_ERR": 0.02, "TEFF": 5100}


@pytest.mark.parametrize(
    "columns",
    [
        "P,Tmid",
        "Porb,x",
        "bls_period,x",
        "period,Tc",
        "period (years),t0",
        "period,t0,T14",
        "x,HJD0",
    ],
)
def test_a_column_like_an_ephemeris_is_never_ignored(tmp_path, columns):
    with pytest.raises(ValueError, match="not understood"):
        entry_of(tmp_path, f"file,{columns}\na.csv,1,1")


@pytest.mark.parametrize(
    ("name", "star"),
    [
        ("tess2018206045859-s0001-0000000441420236-0120-s_lc.fits", "TIC 441420236"),
        ("hlsp_qlp_tess_ffi_s0002-0000000038846515_tess_v01_llc.fits", "TIC 38846515"),
        ("kplr011442793-2009350155506_llc.fits", "KIC 11442793"),
        ("hlsp_k2sff_k2_lightcurve_201367065-c01_kepler_v1_llc.fits", "EPIC 201367065"),
        ("tic555_20240101.csv", "TIC 555"),
        ("synthetic_5.csv", "None"),
        ("wasp18_tess_20240101.csv", "None"),
    ],
)
def test_a_file_name_stands_for_one_star(name, star):
    assert str(star_of_name(name)) == star


@pytest.mark.parametrize("factor", [1 / 2, 1 / 3, 2, 2 / 3])
def test_a_binary_listed_twice_is_not_excluded_from_itself(factor):
    star = {"period": 4.2, "duration": 0.1, "cadence": 10 / 1440, "variability": 0, "seed": 0}
    primary = lkv.simulate(epoch_time=1326.4, depth=0.01, **star)
    secondary = lkv.simulate(epoch_time=1328.5, depth=0.003, noise=0, **star)
    lc = curve(primary.time.value, primary.flux * secondary.flux)
    table = lkv.vet_catalog([(lc, p, 1326.4, 0.1) for p in (4.2, 4.2 * factor)], progress=False)
    assert "planet candidate" not in table["verdict"] and not any(table["error"])
    assert np.all(["was not excluded" in warnings for warnings in table["warnings"]])
