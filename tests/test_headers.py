"""Each sector is read by its own header, and each product by its own flags."""

from itertools import permutations

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from astropy.table import QTable
from helpers import warned
from stars import START, dimmed, noisy, sectors

import lightkurve_vae as lkv
from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.inputs.lists.signal_list import read_entries

SIGNAL = lkv.Ephemeris(3.3, START + 1, 2.8 * u.hour)
SUN = {"RADIUS": 1.0, "LOGG": 4.44, "TEFF": 5772}


def sector(number=0, share=1.0, **meta):
    time = sectors((number,))
    flux = 1 + share * (dimmed(time, 3.3, START + 1, 2.8, 0.0118) - 1)
    return noisy(time, flux, number, MISSION="TESS", **meta)


def test_each_sector_has_its_own_crowding_and_star_in_any_order():
    members = [
        sector(0, 0.9, CROWDSAP=0.9, FLUX_ORIGIN="sap_flux", RADIUS=1.4),
        sector(1, 0.5, CROWDSAP=0.5, FLUX_ORIGIN="sap_flux", **SUN),
        sector(2, AUTHOR="QLP", FLUX_ORIGIN="sap_flux", RADIUS=-1.0, LOGG=-1.0, TESSMAG=0),
    ]
    reports = [lk.LightCurveCollection(order).vet(SIGNAL) for order in permutations(members)]
    assert len({report.to_text() for report in reports}) == 1
    assert reports[0].planet_radius.value == pytest.approx(10.9, rel=0.03)
    assert reports[0].star == lkv.Star(1.0, 4.44, 5772) and not warned(reports[0], "ignored")


def test_sap_flux_keeps_its_depth_and_gives_the_right_radius():
    meta = {"CROWDSAP": 0.5, "FLUX_ORIGIN": "sap_flux", **SUN}
    report = lk.LightCurveCollection([sector(n, 0.5, **meta) for n in (0, 1)]).vet(SIGNAL)
    assert report.fit.depth == pytest.approx(0.0059, rel=0.03) and report.planet.flux_share == 0.5
    assert report.planet_radius.value == pytest.approx(10.9, rel=0.04)


@pytest.mark.parametrize(
    ("column", "flag", "author"),
    [("moving", 1, "K2SFF"), ("tglc_flags", 1, "TGLC"), ("quality", 4096, "QLP")],
)
def test_a_products_own_flags_are_applied(column, flag, author):
    lc = sector(AUTHOR=author, QUALITY_BITMASK="default")
    lc[column] = flag * (np.arange(len(lc)) % 10 == 0)
    assert read_curve(lc).left_out == {"quality": np.count_nonzero(lc[column])}
    lc.meta["QUALITY_BITMASK"] = "none"
    assert not read_curve(lc).left_out
    lc.meta["QUALITY_BITMASK"], lc[column] = "default", flag
    assert not read_curve(lc).left_out


def test_a_text_export_keeps_the_products_flags(tmp_path):
    lc = sector()
    lc["moving"] = 1 * (np.arange(len(lc)) < 50)
    lc.to_csv(tmp_path / "a.csv")
    assert len(lkv.read(tmp_path / "a.csv")) == len(lc) - 50


def test_k2sff_gives_its_full_snr(data_path):
    lc = lkv.read(data_path / "files/hlsp_k2sff_k2_lightcurve_201367065-c01_kepler_v1_llc.fits")
    assert lc.vet(10.05443, 2456813.4178, 2.52 * u.hour).snr > 80


@pytest.mark.parametrize(
    "change", [lambda lc: lc, lambda lc: lc.fold(2.0), lambda lc: lc.bin(0.02)]
)
def test_what_lightkurve_writes_opens(change, tmp_path):
    lc = sector(**SUN)
    change(lc).write(tmp_path / "a.fits")
    read = lkv.read(tmp_path / "a.fits")
    assert read.time.format == "btjd"
    assert read.vet(SIGNAL).planet_radius.value == pytest.approx(10.9, rel=0.04)


def test_insolation_converts_and_the_orbits_error_follows_the_mass():
    star = lkv.Star(1, 4.438, 5772, radius_err=0.09, logg_err=1e-6)
    planet = sector().vet(SIGNAL, star=star).planet
    sunlight = u.L_sun / (4 * np.pi * planet.semi_major_axis**2)
    assert u.isclose(planet.insolation.to(u.W / u.m**2), sunlight, rtol=0.01)
    assert planet.insolation.value == pytest.approx(planet.semi_major_axis.value**-2)
    # At a fixed gravity the mass goes as the radius squared, and the orbit as its cube root.
    assert float(planet.semi_major_axis_err / planet.semi_major_axis) == pytest.approx(2 / 3 * 0.09)


def listed_star(**columns):
    table = QTable({"file": ["a.csv"]} | {name: np.atleast_1d(x) for name, x in columns.items()})
    return lkv.Star.from_meta(read_entries(table)[0].stellar)


def test_both_of_an_archives_errors_count():
    assert listed_star(koi_srad=1.0, koi_srad_err1=0.1, koi_srad_err2=-0.3).radius_err.value == 0.2
    assert listed_star(st_rad=1.0, st_raderr2=-0.3).radius_err.value == 0.3
    assert listed_star(st_rad=1.0, st_raderr1=0.0).radius_err.value == 0.08


def test_an_error_as_large_as_its_value_is_kept():
    assert listed_star(st_rad=0.8, st_raderr1=1.1).radius_err.value == 1.1


def test_an_archives_logg_is_a_logarithm():
    unit = u.cm / u.s**2
    star = listed_star(st_rad=1 * u.R_sun, st_logg=4.44 * unit, st_loggerr1=0.05 * unit)
    assert (star.logg, star.logg_err) == (4.44, 0.05)
    assert lkv.Star(logg=27_400 * unit).logg == pytest.approx(4.438, abs=1e-3)


def test_the_placeholder_sun_is_no_measurement():
    placeholder = {"koi_srad": 1.0, "koi_slogg": 4.438, "koi_steff": 5780}
    assert listed_star(**placeholder, koi_srad_err1=0.0) == lkv.Star()
    assert listed_star(**placeholder, koi_srad_err1=0.1).radius.value == 1
    report = sector(RADIUS=1.0, LOGG=4.438, TEFF=5780).vet(SIGNAL)
    assert report.planet_radius is None and warned(report, "placeholder")
    row = placeholder | {"lc": sector(RADIUS=0.5), "ephemeris": SIGNAL}
    assert lkv.vet_catalog([row], progress=False)["planet_radius"][0] < 6
