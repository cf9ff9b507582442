import pickle

import astropy.units as u
import numpy as np
import pytest
from astropy.table import Table
from helpers import warned
from reproduce import own_priors, validation
from stars import noisy, sectors
from test_posterior import EPOCH, PERIOD, STEP, planet

import lightkurve_vae as lkv
from lightkurve_vae.simulation.simulate import eclipses
from lightkurve_vae.validation import priors
from lightkurve_vae.validation.contrast import read_contrast

PLACE = (32.78, 2.42)
STAR = lkv.Star(1, teff=5772, mass=1, radius_err=0.03, magnitude=10, position=PLACE)
SEPARATION = np.linspace(0.03, 4, 60)
CONTRAST = 8 * (1 - np.exp(-SEPARATION / 0.15))


def light_curve(body, share=1.0, secondary=0.0, noise=2e-4, **meta):
    time = sectors()
    flux = 1 + share * (eclipses(time, body, EPOCH, STEP, secondary * body.depth) - 1)
    return noisy(time, flux, noise=noise, MISSION="TESS", **meta)


def vetted(body, star=STAR, **options):
    return light_curve(body, **options).vet(PERIOD, EPOCH, body.duration, star=star)


def cone(*neighbours):
    """Each is its arcseconds north and its magnitude. A faint one marks the cone's edge."""
    north, magnitude = np.transpose([(0, 10), *neighbours, (150, 19)])
    ra, dec = np.full(len(north), PLACE[0]), PLACE[1] + north / 3600
    return Table({"ID": 1000 + np.arange(len(north)), "ra": ra, "dec": dec, "Tmag": magnitude})


@pytest.fixture(scope="module")
def neptune():
    return vetted(planet(0.045, 0.3))


def test_a_clean_planet_is_validated_once_its_source_is_pinned(neptune):
    alone = neptune.validate()
    assert not alone.validated and any("pins the source" in reason for reason in alone.reasons)
    found = neptune.validate(nearby_stars=cone(), contrast_curve=(SEPARATION, CONTRAST))
    assert found.validated and found.reasons == () and found.fpp < alone.fpp / 2
    assert found.scenarios["probability"].sum() == pytest.approx(1) and found.p_binary < found.fpp
    assert neptune.validate(exclusion_radius=0.1 * u.arcsec).validated
    strict = lkv.Thresholds(fpp=found.fpp / 100)
    assert "FPP" in neptune.validate(exclusion_radius=0.1, thresholds=strict).reasons[0]


def test_the_numbers_are_the_same_on_every_run_and_near_for_another_seed(neptune):
    first, other = neptune.validate(), neptune.validate(seed=1)
    assert pickle.loads(pickle.dumps(neptune)).validate().fpp == first.fpp != other.fpp
    assert other.fpp == pytest.approx(first.fpp, rel=0.1) and 0 < first.fpp_err < 0.05 * first.fpp
    assert pickle.loads(pickle.dumps(first)).fpp == first.fpp
    companions = first.sensitivity[first.sensitivity["prior"] == "bound companions"][0]
    assert companions["halved"] < first.fpp < companions["doubled"] < 2 * first.fpp


@pytest.mark.parametrize(
    ("body", "options"),
    [
        (planet(0.15, 0.3), {"secondary": 0.05}),
        (planet(0.6, 1.1), {"share": 0.02, "secondary": 0.3}),
        (planet(0.4, 0.2), {"share": 0.03, "noise": 1e-4}),
    ],
    ids=["a small star", "a grazing blend", "a blend with a long ingress"],
)
def test_an_impostor_is_not_validated(body, options):
    found = vetted(body, **options).validate(exclusion_radius=21)
    assert found.fpp > 0.5 and not found.validated


def test_twins_are_found_at_twice_the_period():
    body = planet(0.95, 1.3, 2 * PERIOD, density=2)
    found = vetted(body, share=0.5, secondary=0.97, noise=1e-3).validate().scenarios
    assert found[found["probability"].argmax()]["kind"] == "binary at twice the period"


def test_a_giant_needs_a_mass_and_a_faint_signal_more_transits():
    assert "needs a mass" in vetted(planet(0.11)).validate(exclusion_radius=1).reasons[0]
    faint = vetted(planet(0.012), noise=2e-4).validate(exclusion_radius=1)
    assert any("more transits" in reason for reason in faint.reasons)


def test_a_neighbour_counts_unless_it_is_too_faint_or_ruled_out():
    report, stars = vetted(planet(0.02, 0.8)), cone((25, 12.5), (30, 19.5))
    found = report.validate(nearby_stars=stars)
    near, faint = found.nearby_stars[1:3]
    assert not near["cleared"] and faint["cleared_by"] == "brightness" and faint["needed_depth"] > 1
    assert 0.03 < near["flux_share"] < 0.1 and near["probability"] == pytest.approx(found.nfpp)
    assert found.nfpp > 0.001 and "1001 (25 arcsec" in found.reasons[-1]
    pinned = report.validate(nearby_stars=stars, exclusion_radius=10)
    assert pinned.nfpp == 0 and pinned.nearby_stars["cleared_by"][1] == "exclusion radius"
    assert found.plot().axes[1].get_title() == "Nearby stars: 1 not cleared"


def test_gaias_table_a_file_and_a_frame_give_the_same_stars(neptune, tmp_path):
    tic = cone((25, 12.5))[::-1]
    gaia = Table(
        {"SOURCE_ID": tic["ID"] + 5 * 10**18, "ra": tic["ra"] * u.deg, "dec": tic["dec"] * u.deg}
    )
    gaia["phot_rp_mean_mag"] = tic["Tmag"] - 0.05
    tic.write(tmp_path / "tic.csv")
    found = [
        neptune.validate(nearby_stars=x) for x in (tic, gaia, tmp_path / "tic.csv", tic.to_pandas())
    ]
    assert [one.nfpp for one in found] == pytest.approx([found[0].nfpp] * 4)
    assert found[1].nearby_stars["name"][1] == str(5 * 10**18 + 1001)


def test_a_crowded_table_raises_the_density_of_unseen_stars(neptune):
    crowd = cone(*((north, 17.5) for north in np.linspace(100, 149, 200)))
    sparse, dense = (neptune.validate(nearby_stars=x).sky.crowding for x in (cone(), crowd))
    assert sparse < 1 and dense > 20


def test_star_counts_rise_towards_the_plane_and_the_faint_end():
    def count(magnitude, latitude):
        return priors.stars_brighter_than(np.array(magnitude), 76, latitude)

    assert count(15, 90) < count(20, 90) < count(20, 30) < count(20, 0) == count(20, -10)
    assert count(20, 90) == pytest.approx(1300, rel=0.25)


def test_bad_input_gives_an_error_and_no_number(neptune):
    with pytest.raises(ValueError, match="star's radius"):
        vetted(planet(), star=None).validate()
    with pytest.raises(ValueError, match="no dip"):
        vetted(planet(), share=0).validate()
    with pytest.raises(ValueError, match="no position"):
        vetted(planet(), star=lkv.Star(1, 4.44, 5772)).validate(nearby_stars=cone())
    for options, words in (
        ({"nearby_stars": cone((25, 12))[1:]}, "does not hold the target"),
        ({"nearby_stars": cone()["ID", "ra"]}, "needs the columns"),
        ({"contrast_curve": (CONTRAST, SEPARATION)}, "swapped"),
        ({"contrast_curve": (1000 * SEPARATION, CONTRAST)}, "units"),
        ({"contrast_curve": (SEPARATION, CONTRAST), "contrast_band": "purple"}, "contrast_band"),
        ({"exclusion_radius": 3 * u.day}, "exclusion_radius"),
    ):
        with pytest.raises(ValueError, match=words):
            neptune.validate(**options)


def test_an_infrared_image_rules_out_more_cool_companions(neptune, tmp_path):
    rows = "\n".join(
        f"{x:.3f}, {y / 2:.3f}, 0.1" for x, y in zip(SEPARATION, CONTRAST, strict=True)
    )
    (tmp_path / "ao.tbl").write_text(
        f"Target = TOI1\nFilter = Kcont\nPI: A, B\narcsec, dmag, dmrms\n{rows}"
    )
    (tmp_path / "toi1_562.dat").write_text(rows)
    (tmp_path / "plain.csv").write_text(rows)
    red, green, plain = (
        neptune.validate(contrast_curve=tmp_path / x)
        for x in ("ao.tbl", "toi1_562.dat", "plain.csv")
    )
    assert red.fpp < plain.fpp < green.fpp and warned(plain, "band") and not red.warnings


def test_the_page_and_the_catalogue_show_it(neptune):
    assert "FPP" in neptune.to_text() and "pins the source" in neptune.to_html()
    page = neptune.validate(nearby_stars=cone(), exclusion_radius=0.1).report
    assert "Validated: yes" in page.to_text() and "Nearby stars" in page.to_html()
    lc = light_curve(planet(0.045, 0.3), RADIUS=1.0, LOGG=4.44, TEFF=5772)
    (row,) = lkv.search_catalog([lc], validate=True, progress=False)
    assert row["fpp"] == lc.find_transits(progress=False)[0].validate().fpp
    assert "fpp" not in lkv.vet_catalog([(lc, PERIOD, EPOCH)], progress=False).colnames


def test_real_contrast_curves_are_read_and_refused_when_swapped(data_path):
    for path in (data_path / "follow_up").glob("*cont*"):
        curve = read_contrast(path, None)
        assert curve.band == (2.16 if "Kcont" in path.name else None) and curve.contrast.max() > 5
        with pytest.raises(ValueError, match="swapped"):
            read_contrast((curve.contrast, curve.separation), None)


def test_more_planets_and_fewer_binaries_pass_than_with_vespa(data):
    table = validation.judged_kois(data, validation.kois(data).query("split != 'train'")[::14])
    ours, vespa = table.p_binary < 0.01, table.vespa_fpp < 0.01
    assert ours[~table.false].sum() >= vespa[~table.false].sum() and ours[table.false].sum() <= 1
    assert validation.seed_changes(table).max() < 1.25


def test_a_brute_force_sum_agrees():
    # A grid that is quick enough for a test resolves only a faint transit's likelihood.
    report = vetted(planet(0.012, 0.5))
    found = report.validate()
    expected = own_priors.brute_force(report, steps=45)
    assert (found.fpp, found.p_binary) == pytest.approx(expected, rel=0.2)
