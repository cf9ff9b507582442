"""Going through a search's site in a browser, as someone does who must decide on each signal."""

import re

import numpy as np
import pandas as pd
import pytest
from browser import needs_chromium, opened

import lightkurve_vae as lkv
from lightkurve_vae.catalog.site.index import FLAGS
from lightkurve_vae.thresholds import CHECK_NAMES
from lightkurve_vae.vetting.curve_charts import curve_rows
from lightkurve_vae.vetting.evidence import ShownCurve

PHONE = {"width": 390, "height": 800}


def simulated(**options):
    return lkv.simulate(cadence=10 / 1440, noise=3e-4, seed=1, **options)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two planets of one star, a known planet, a lone transit, an empty star and a bad file."""
    root = tmp_path_factory.mktemp("my data")
    outer = lkv.simulate(cadence=10 / 1440, period=5.3, depth=2e-3, noise=0, variability=0, seed=1)
    curves = [
        simulated(period=2.1, depth=4e-3) * outer.flux,
        simulated(period=3.5, epoch_time=1326.4),
        simulated(period=60, epoch_time=1332, depth=5e-3),
        simulated(depth=0),
    ]
    (folder := root / "curves").mkdir()
    for number, lc in enumerate(curves, 11):
        columns = {"time_btjd": lc.time.value, "flux": lc.flux.value}
        pd.DataFrame(columns).to_csv(folder / f"tic00{number}.csv", index=False)
    for name in ("tic0012.fits", "tic0015.fits"):
        (folder / name).write_text("damaged")
    known = {"tic_id": [12], "toi": [465.01], "planet_name": ["WASP-156 b"], "period": [3.5]}
    lkv.search_catalog(folder, reports=root / "site", known=known, progress=False)
    return root / "site"


def names(page):
    return page.locator("tbody td:nth-child(3)").all_inner_texts()


def in_viewer(page, words):
    page.frame_locator("#frame").locator("h2", has_text=words).wait_for()


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@needs_chromium
def test_decisions_are_made_by_keyboard_kept_and_read_back(site, tmp_path):
    with opened((site / "index.html").as_uri()) as page:
        page.check("[value='planet candidate']")
        order = names(page)
        page.locator("tbody td:nth-child(3) a").first.press("Enter")
        in_viewer(page, order[0])
        for key in ("2", "j"):
            page.keyboard.press(key)
        page.locator("#place", has_text="2 of 3").wait_for()
        page.fill("#note", '=1+1, "odd" jk')
        page.reload()
        assert page.input_value("#note") == '=1+1, "odd" jk'
        in_viewer(page, order[1])
        page.keyboard.press("s")
        in_viewer(page, re.compile(r"\d signal"))
        page.keyboard.press("Escape")
        page.locator("#viewer").wait_for(state="hidden")
        assert names(page) == order
        assert page.evaluate("document.activeElement.closest('tr').sectionRowIndex") == 1
        with page.expect_download() as download:
            page.click("#export")
        download.value.save_as(tmp_path / "decisions.csv")
    again = lkv.vet_catalog(tmp_path / "decisions.csv", folder=site / "../curves", progress=False)
    assert list(again["name"]) == order[:2] and list(again["disposition"]) == ["binary", ""]
    assert again["note"][1] == '\'=1+1, "odd" jk' and set(again["verdict"]) == {"planet candidate"}


@needs_chromium
def test_stars_are_found_by_any_spelling_and_filters_explain_themselves(site):
    with opened((site / "index.html").as_uri()) as page:
        for spelling in ("TIC 12", "tic-000012", "TOI 465", "wasp156b"):
            page.fill("[aria-label='Filter by Name']", spelling)
            assert names(page) == ["TIC 12"]
        page.fill("[aria-label='Filter by S/N']", "high")
        assert "S/N is not understood" in page.inner_text("#status")
        page.select_option("#add", "radius_ratio")
        assert re.fullmatch(r"0\.0\d{1,4}", page.locator("tbody td").last.inner_text())
        page.click("[aria-label='Remove radius_ratio']")
        assert "radius_ratio" not in page.inner_text("thead")
        page.click("#reset")
        rows = dict(zip(names(page), page.locator("tbody tr").all_inner_texts(), strict=True))
        assert "at least" in rows["TIC 13"] and not re.search(r"\d\.\d", rows["TIC 14"])


@needs_chromium
@pytest.mark.parametrize("pattern", ["index.html", "pages/TIC-12-*.html"])
def test_pages_suit_a_phone_the_dark_and_paper(site, pattern):
    ink = "getComputedStyle(document.querySelector('h1, h2')).color"
    for path in site.glob(pattern):
        with opened(path.as_uri(), viewport=PHONE, color_scheme="dark") as page:
            assert fits_its_width(page) and page.evaluate(ink) == "rgb(255, 255, 255)"
            page.set_viewport_size({"width": 1000, "height": 700})
            page.emulate_media(media="print")
            assert fits_its_width(page) and page.evaluate(ink) == "rgb(0, 0, 0)"


@needs_chromium
def test_the_focus_is_never_under_the_heading_or_the_pager(site):
    visible = """() => { const own = document.activeElement, box = own.getClientRects()[0];
        const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return own.contains(top) }"""
    with opened((site / "index.html").as_uri(), viewport={"width": 1400, "height": 300}) as page:
        page.locator("tbody a").first.focus()
        for key in ["Tab"] * 7 + ["Shift+Tab"] * 7:
            page.keyboard.press(key)
            assert page.evaluate(visible)


def test_no_page_is_large_or_shows_a_local_path(site):
    pages = {path: path.read_text(encoding="utf-8") for path in site.rglob("*.html")}
    assert max(map(len, pages.values())) < 400_000
    assert not any(site.parent.name in text for text in pages.values())
    assert "tic0015.fits" in pages[site / "index.html"]
    assert not any("comes from a search" in text for text in pages.values())


def test_the_index_explains_every_flag():
    assert set(FLAGS) == {*CHECK_NAMES, "contamination"}


def test_a_false_positive_says_what_speaks_against_it():
    grazing = simulated(period=1.6, depth=0.08, impact=1.0)
    report = grazing.vet(grazing.ephemeris)
    assert report.verdict == "likely false positive" and not report.flags
    assert "Against a planet: it is V-shaped" in report.to_text()
    binary = simulated(period=2.2, depth=0.1, secondary_depth=0.04)
    assert 'See the plot "Secondary"' in binary.vet(binary.ephemeris).to_text()


def test_a_ramp_leaves_the_panel_and_a_transit_stays():
    time = np.arange(0, 25, 0.01)
    flux = np.random.default_rng(0).normal(1, 1e-4, len(time)) - 0.05 * np.exp(-time / 0.1)
    flux[np.abs(time - 10) < 0.05] -= 2e-3
    curve = ShownCurve(time, flux, np.empty(0), np.empty(0), "")
    low, high = curve_rows(curve, {"k": np.array([10.0])})[0][0].chart.ylim
    assert 0.996 < low < 0.9978 and high < 1.002
