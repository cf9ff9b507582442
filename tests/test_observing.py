"""Predictions for an observatory, and the errors that they carry."""

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import AltAz, EarthLocation, SkyCoord, get_body
from astropy.time import Time
from stars import dimmed, noisy, sectors

import lightkurve_vae as lkv
from lightkurve_vae.inputs.time_system import offline

LA_SILLA = EarthLocation(lon=-70.73, lat=-29.26, height=2400)
WASP_18 = SkyCoord(24.3543, -45.6779, unit="deg")
EPHEMERIS = lkv.Ephemeris(0.9414525, 2460205.353322, 2.05 * u.hour, position=WASP_18)


def test_the_clock_and_the_sky_are_astropys():
    table = EPHEMERIS.predict("2023-10-01", "2023-11-01", location=LA_SILLA)
    with offline():
        clock = Time(table["ingress_utc"], location=LA_SILLA)
        back = clock.tdb + clock.light_travel_time(WASP_18)
        frame = AltAz(obstime=table["time_utc"], location=LA_SILLA)
        star, sun, moon = (
            body.transform_to(frame)
            for body in (WASP_18, *(get_body(x, frame.obstime, LA_SILLA) for x in ("sun", "moon")))
        )
    assert np.abs((back - table["ingress"]).sec).max() < 0.1
    assert ((table["ingress"].jd - table["ingress_utc"].jd) * 1440 > 5).all()
    up = star.alt > 5 * u.deg
    np.testing.assert_allclose(table["airmass"][up], star.secz[up], rtol=3e-3)
    np.testing.assert_allclose(table["sun_altitude"].value, sun.alt.deg, atol=0.03)
    np.testing.assert_allclose(table["moon_separation"].value, moon.separation(star).deg, atol=0.05)
    seen = table[table["observable"]]
    assert 3 < len(seen) < len(table) / 2 and (seen["sun_altitude"] < -12 * u.deg).all()
    assert (seen["airmass"] < 2.5).all() and np.isinf(table["airmass"][star.alt < 0]).all()


def test_dates_beyond_astropys_tables_need_no_download(recwarn):
    table = EPHEMERIS.predict("2040-01-01", "2040-01-03", location=LA_SILLA)
    assert not recwarn.list and table["time_utc"][0].value.startswith("2040-01-0")
    assert not len(EPHEMERIS.predict("2040-01-01 00:00", "2040-01-01 00:01", location=LA_SILLA))


def test_a_reports_ephemeris_remembers_the_position():
    time = sectors()
    flux = dimmed(time, 3.1, 1401, 2.5, 4e-3)
    assert noisy(time, flux, RA_OBJ=24.3, DEC_OBJ=-45.6).vet(3.1, 1401).ephemeris.position == (
        24.3,
        -45.6,
    )
    by_star = noisy(time, flux).vet(3.1, 1401, star=lkv.Star(position=WASP_18)).ephemeris
    assert len(by_star.predict("2027-01-01", "2027-01-09", location=LA_SILLA)["airmass"]) >= 2
    with pytest.raises(ValueError, match="position="):
        noisy(time, flux).vet(3.1, 1401).ephemeris.predict(1500, 1510, location=LA_SILLA)
    with pytest.raises(ValueError, match="EarthLocation"):
        by_star.predict(1500, 1510, location="La Silla")


def test_the_windows_that_all_aliases_share_are_marked():
    table = lkv.Ephemeris(10, 2460000, 0.1, aliases=[20, 30]).predict(2460001, 2460125)
    assert list(table["number"][table["all_aliases"]]) == [6, 12]


def test_a_slow_timing_variation_widens_the_windows():
    def late(time):
        return 0.12 * np.sin(2 * np.pi * (np.rint((time - 1401) / 4.3) * 4.3 + 40) / 500)

    time = sectors(range(3))
    report = noisy(time, dimmed(time - late(time), 4.3, 1401, 2.5, 0.01)).vet(4.3, 1401.09)
    table = report.ephemeris.predict(1500, 2500)
    cycle = np.rint((table["time"].value - 1401) / 4.3 - 0.02)
    miss = 1401 + 4.3 * cycle + late(1401 + 4.3 * cycle) - table["time"].value
    assert "timing" in report.flags and (np.abs(miss) < 3 * table["time_err"].value).all()


def test_times_that_are_barycentric_for_the_detector_widen_the_epoch():
    time = sectors()
    flux = dimmed(time, 3.1, 1401, 2.5, 0.03)
    exact, rough = (
        noisy(time, flux, AUTHOR=x, MISSION="TESS").vet(3.1, 1401) for x in ("SPOC", "TGLC")
    )
    assert exact.ephemeris.epoch_time_err < 10 * u.s < 30 * u.s < rough.ephemeris.epoch_time_err
    assert rough.posterior().samples["epoch_time"].std() > 30 * u.s
