import warnings

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from astropy.table import Table
from astropy.time import Time

import lightkurve_vae as lkv
from lightkurve_vae.inputs.curves.curve import read_curve

TIME = 2458325.5 + np.arange(50) / 64
FLUX = 1 + np.arange(50) % 7 / 1024


def rows(pattern):
    return "".join(
        pattern.format(i=i, t=t, f=f) + "\n"
        for i, (t, f) in enumerate(zip(TIME, FLUX, strict=True))
    )


FORMS = {
    "plain": "time,flux\n" + rows("{t},{f}"),
    "no header": rows("{t},{f},0.001"),
    "tabs and case": "BJD\tFLUX\n" + rows("{t}\t{f}"),
    "whitespace": "# a comment\n# time flux flux_err\n" + rows("  {t}   {f} 0.001"),
    "semicolons": "Time;Flux\n" + rows("{t};{f}").replace(".", ","),
    "index": ",time,flux\n" + rows("{i},{t},{f}"),
    "index and no header": rows("{i} {t} {f}"),
    "trailing comma": "BJD, Corrected Flux\n" + rows("{t}, {f},"),
    "title and empty rows": "My star, 2024\n,\n\ntime,flux\n" + rows("{t},{f}\n,"),
    "other order": "flux_err,sap_flux,pdcsap_flux,time\n" + rows("9,9,{f},{t}"),
    "quoted, from Windows": ('\ufeff"time","flux"\n' + rows('"{t}","{f}"')).replace("\n", "\r\n"),
    "missing values": "time,flux\n2458325.1,\n2458325.2,NaN\n" + rows("{t},{f}"),
}


def read(tmp_path, text, **options):
    (tmp_path / "star.csv").write_text(text, encoding="utf-8", newline="")
    return lkv.read(tmp_path / "star.csv", **options)


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_light_curve(tmp_path, form):
    lc = read(tmp_path, FORMS[form])
    np.testing.assert_array_equal(lc.time.jd, TIME)
    np.testing.assert_array_equal(lc.flux.value, FLUX)


def test_headers_and_options_settle_units(tmp_path):
    body = "".join(f"{1325 + i},{11 + i % 2}\n" for i in range(30))
    lc = read(tmp_path, "BJD - 2457000,Tmag\n" + body)
    assert (lc.time.format, lc.flux.unit) == ("btjd", "mag")
    lc = read(tmp_path, body, time_format="BKJD", flux_unit="mag")
    assert (lc.time.format, lc.flux.unit) == ("bkjd", "mag")
    with pytest.raises(ValueError, match=r"could be magnitudes.*flux_unit"):
        read(tmp_path, body)
    with pytest.raises(ValueError, match="time_format"):
        read(tmp_path, body, flux_unit="relative").fold_global(3, 2458326.0, 0.1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no rows"),
        ("hello\nworld\n", "not a light curve"),
        ("time,colour\n" + rows("{t},{f}"), "'colour'"),
        ("time,flux\n" + rows("{t},{f}") + "2458400,oops\n", "Line 52 .* 'oops'"),
    ],
)
def test_unreadable_files(tmp_path, text, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, text)


def write(tmp_path, header, *columns, separator=","):
    np.savetxt(
        tmp_path / "star.txt", np.transpose(columns), "%.17g", separator, header=header, comments=""
    )
    return lkv.read(tmp_path / "star.txt")


def assert_is_the_star(lc):
    found = read_curve(lc)
    np.testing.assert_allclose(found.time + 2457000, TIME, rtol=0, atol=1e-7)
    np.testing.assert_allclose(found.flux, FLUX / np.median(FLUX), atol=2e-6)


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize(
    ("title", "flux"),
    [
        ("Flux (%)", 100 * (FLUX - np.median(FLUX))),
        ("flux [ppt]", 1e3 * (FLUX / np.median(FLUX) - 1)),
        ("flux_ppm", 1e6 * (FLUX / np.median(FLUX) - 1)),
        ("dmag (mmag)", -2500 * np.log10(FLUX)),
        ("Tmag", 9 - 2.5 * np.log10(FLUX)),
        ("image_flux", 9 * FLUX),
        ("flux (as normalised)", FLUX),
    ],
)
def test_a_flux_unit_in_the_title_is_used(tmp_path, title, flux, separator):
    if "%" in title:
        flux = flux / np.median(FLUX)
    assert_is_the_star(write(tmp_path, f"bjd{separator}{title}", TIME, flux, separator=separator))


@pytest.mark.parametrize("separator", [",", " "])
@pytest.mark.parametrize(
    ("title", "zero"),
    [
        ("BJD - 2450000", 2450000),
        ("BJD-2400000", 2400000),
        ("Time (BJD - 2457000)", 2457000),
        ("BMJD", 2400000.5),
        ("time [BKJD]", 2454833),
        ("time_btjd", 0),
    ],
)
def test_a_time_system_in_the_title_is_used(tmp_path, title, zero, separator):
    lc = write(tmp_path, f"{title}{separator}flux", TIME - zero, FLUX, separator=separator)
    assert_is_the_star(lc)


def test_barycentric_times_win_and_others_are_named(tmp_path):
    for other in ("JD_UTC", "time", "HJD"):
        assert_is_the_star(write(tmp_path, f"{other},BJD_TDB,flux", TIME - 0.005, TIME, FLUX))
    assert write(tmp_path, "time,bjd,flux", TIME - 2457000, TIME, FLUX).time.format == "btjd"
    assert "geocentric" in read_curve(write(tmp_path, "JD_UTC,flux", TIME, FLUX)).warnings


def test_a_row_of_units_below_the_header(tmp_path):
    assert_is_the_star(write(tmp_path, "time,flux\nd,mmag", TIME, -2500 * np.log10(FLUX)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["ecsv", "tbl", "fits"])
def test_units_of_typed_tables_are_used(tmp_path, suffix):
    table = Table({"BJD": TIME, "flux": (9 - 2.5 * np.log10(FLUX)) * u.mag, "airmass": FLUX})
    table["airmass"].unit = u.Unit("atmospheres", parse_strict="silent")
    with warnings.catch_warnings(action="ignore"):
        table.write(tmp_path / f"star.{suffix}", format="ascii.ipac" if suffix == "tbl" else None)
    assert_is_the_star(lkv.read(tmp_path / f"star.{suffix}"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("telescope", [None, "TESS", "Kepler"])
@pytest.mark.parametrize("system", ["btjd", "bkjd", "mjd", "jd"])
def test_what_lightkurve_writes_is_read_back(tmp_path, telescope, system):
    time = Time(Time(TIME, format="jd", scale="tdb"), format=system)
    for flux in (
        FLUX,
        100 * (FLUX / np.median(FLUX) - 1) * u.percent,
        -2.5 * np.log10(FLUX) * u.mag,
    ):
        lc = lk.LightCurve(time=time, flux=flux, meta={"TELESCOP": telescope})
        lc.to_fits(tmp_path / "star.fits", overwrite=True)
        lc.to_table().write(tmp_path / "star.ecsv", overwrite=True)
        assert_is_the_star(lkv.read(tmp_path / "star.fits"))
        assert_is_the_star(lkv.read(tmp_path / "star.ecsv"))


@pytest.mark.parametrize(("start", "kept"), [(2458400, [0, 256]), (2455000, [0, 16])])
def test_quality_flags_follow_the_mission(tmp_path, start, kept):
    flags = np.resize([0, 0, 16, 32, 256], 50)
    lc = write(tmp_path, "bjd,flux,quality", TIME - TIME[0] + start, FLUX, flags)
    assert sorted(set(lc["quality"])) == kept
    assert "20 rows were left out" in read_curve(lc).warnings["quality"]


def test_a_quality_of_one_for_good_rows_is_refused(tmp_path):
    with pytest.raises(ValueError, match="1 in most rows"):
        write(tmp_path, "bjd,flux,quality", TIME, FLUX, np.arange(50) > 3)


def test_centroids_and_pointing_are_read(tmp_path):
    header = "bjd,flux,MOM_CENTR1,MOM_CENTR2,POS_CORR1,POS_CORR2"
    lc = write(tmp_path, header, TIME, FLUX, 5 + FLUX, 7 + FLUX, FLUX, FLUX)
    np.testing.assert_allclose(read_curve(lc).centroid, [[5, 7]] * 50)


def test_rows_that_are_commented_out_are_counted(tmp_path):
    lc = read(tmp_path, FORMS["plain"] + "# 2458330,1\n# the end\n")
    assert "1 row was left out" in read_curve(lc).warnings["comments"]


def test_ctrl_c_is_not_taken_for_damage(data_path, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(lk.KeplerLightCurve, "read", interrupt)
    with pytest.raises(KeyboardInterrupt):
        lkv.read(next((data_path / "files").glob("kplr*llc.fits")))
