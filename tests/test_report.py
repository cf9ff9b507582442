"""What a report shows, in each of its formats."""

import base64
import io
import re
from dataclasses import replace
from html import escape

import astropy.units as u
import matplotlib.pyplot as plt
import numpy as np
import pytest
from browser import needs_chromium, shown_page

import lightkurve_vae as lkv
from lightkurve_vae.vetting.curve_charts import stretches

SUN = lkv.Star(radius=1, logg=4.44, teff=5772)
QUICK = {"cadence": 10 / 1440, "noise": 3e-4, "seed": 1}


@pytest.fixture(scope="module")
def reports():
    planet, empty = lkv.simulate(**QUICK), lkv.simulate(depth=0, **QUICK)
    binary = lkv.simulate(
        period=2.2, duration=4 * u.hour, depth=0.1, impact=0.95, secondary_depth=0.03, **QUICK
    )
    lone = lkv.simulate(period=40, epoch_time=1333, depth=0.005, **QUICK)
    years = lkv.simulate(span=27.4 * 28, cadence=30 / 1440, noise=2e-4, seed=1)
    years = years[np.isin((years.time.value - 1325.3) // 27.4, [0, 13, 27])]
    known = planet.ephemeris
    return {
        "planet": planet.vet(known, star=SUN),
        "binary": binary.vet(binary.ephemeris),
        "empty": empty.vet(empty.ephemeris, star=SUN),
        "third": planet.vet(known.period / 3, known.epoch_time, known.duration),
        "lone": lone.vet(lone.ephemeris),
        "years": years.vet(years.ephemeris),
        "fold": planet.fold_global(known).vet(duration=known.duration),
    }


def pictures(page):
    found = re.findall(r'<img alt="([^"]*)"[^>]*;base64,([^"]*)"', page)
    return [(words, plt.imread(io.BytesIO(base64.b64decode(data)))) for words, data in found]


def test_the_verdict_leads_then_the_checks_then_the_numbers(reports):
    text = reports["binary"].to_text()
    assert text.startswith("Simulated star: likely false positive\n")
    places = [
        text.index(words) for words in ("\n  fail ", "\n  pass ", "\n  not tested ", "Period:")
    ]
    assert places == sorted(places)
    assert re.search(r"\n  fail +secondary: ", text)


def test_every_check_reason_and_warning_is_said_once(reports):
    for report in reports.values():
        sentences = [*report.reasons, *report.warnings]
        sentences += [check.message for check in report.checks.values()]
        text, page = report.to_text(), report.to_html()
        assert {text.count(each) for each in sentences} == {1}
        assert {page.count(escape(each)) for each in sentences} == {1}
        assert all(name in text for name in report.checks)


def test_the_numbers_for_a_proposal_come_with_errors(reports):
    report = reports["planet"]
    text, fitted = report.to_text(), report.transits.ephemeris
    period, period_err = map(float, re.search(r"Period: (\S+) ± (\S+) d", text).groups())
    assert period == pytest.approx(fitted.period.value, abs=period_err / 10)
    assert period_err == pytest.approx(fitted.period_err.value, rel=0.06)
    epoch = float(re.search(r"Epoch \(BJD\): (\S+) ± ", text)[1])
    assert epoch == pytest.approx(fitted.epoch_time.jd, abs=1e-4)
    assert all(f"{name}: {value}" in text for name, value in report.planet.rows().items())
    assert "Temperature: 5772 ± 173 K" in text


def test_a_wrong_period_gets_the_right_one_and_noise_gets_no_planet(reports):
    suggested = re.search(r"Suggested period: (\S+) d", reports["third"].to_text())[1]
    assert float(suggested) == pytest.approx(3.5, rel=1e-3)
    assert "Planet radius" not in reports["empty"].to_text()


def test_warnings_about_the_star_come_before_those_about_a_model():
    star = lkv.simulate(period=0.9, depth=0.9, impact=0, **QUICK)
    star.meta["RADIUS"] = -1.0
    text = star.vet(star.ephemeris, model="s-vrae").to_text()
    assert text.index("Stellar values") < text.index("outside the range")


def test_every_picture_of_every_page_is_well_formed(reports):
    for name, report in reports.items():
        shown = pictures(report.to_html())
        words = " ".join(each for each, _ in shown)
        assert all(title in words for title in ("Odd and even", "Secondary", "LPP", "Latent"))
        assert ("O-C" in words) == ("one by one" in words) == (name != "fold")
        assert all(picture.std() > 0.02 for _, picture in shown)


def test_a_page_is_the_same_under_any_style(reports):
    plain = reports["planet"].to_html()
    with plt.style.context("dark_background"):
        assert reports["planet"].to_html() == plain
        assert plt.rcParams["text.color"] == "white"


def test_distant_sectors_get_their_own_panels(reports):
    panels = [ax for ax in reports["years"].plot().axes if ax.get_xlabel() == "Time (BTJD)"]
    assert len(panels) == 3 and all(np.ptp(ax.get_xlim()) < 30 for ax in panels)
    assert len({ax.get_ylim() for ax in panels}) == 1


def test_short_gaps_split_nothing_and_many_gaps_lose_no_data():
    time = np.arange(0, 1000, 0.02)
    assert len(stretches(time[time % 90 < 85])) == 1
    nights = time[time % 20 < 0.3]
    spans = stretches(nights)
    assert len(spans) <= 15
    assert sum(((nights >= a) & (nights <= b)).sum() for a, b in spans) == len(nights)


def test_binned_points_have_error_bars(reports):
    fit = reports["planet"].fit
    (bars,) = fit.plot().containers
    lengths = [np.ptp(s[:, 1]) for s in bars.lines[2][0].get_segments() if len(s)]
    assert lengths == pytest.approx(2e6 * fit.local_view.flux_err[fit.local_view.count > 0])


def test_a_plot_keeps_in_view_what_the_axes_held(reports):
    ax = plt.subplots()[1]
    ax.plot([0, 50], [0, -9000])
    assert reports["planet"].fit.plot(ax) is ax
    assert ax.get_xlim()[0] < -5 and ax.get_xlim()[1] > 50 and ax.get_ylim()[0] < -9000


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("html", b"<!DOCTYPE")]
)
@pytest.mark.filterwarnings("error")
def test_saving(reports, tmp_path, suffix, start):
    replace(reports["planet"], target=r"$\unbalanced{ 星$").save(tmp_path / f"report.{suffix}")
    (saved,) = tmp_path.iterdir()
    assert saved.read_bytes().startswith(start)


@pytest.fixture
def hostile_page(reports, tmp_path):
    report = replace(reports["planet"], target="<script>document.title='ran'</script>")
    report.to_html(tmp_path / "report.html")
    return tmp_path / "report.html"


def test_the_page_is_self_contained_and_keeps_names_as_text(hostile_page):
    page = hostile_page.read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "://" not in page


@needs_chromium
def test_a_browser_shows_the_page_and_runs_nothing(hostile_page):
    shown = shown_page(hostile_page.as_uri())
    assert "<h2>&lt;script&gt;" in shown and "<title>ran" not in shown and "<img" in shown
