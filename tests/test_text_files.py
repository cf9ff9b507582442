import numpy as np
import pytest

import lightkurve_vae as lkv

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
