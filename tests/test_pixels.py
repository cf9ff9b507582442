"""Difference images, on scenes whose dip has a known source and on real pixel files."""

import pickle

import astropy.units as u
import lightkurve as lk
import numpy as np
import pytest
from reproduce import pixels as real

from lightkurve_vae.checks.pixels import check_pixels
from lightkurve_vae.ephemeris.prepare import prepare
from lightkurve_vae.inputs.ephemeris import Ephemeris
from lightkurve_vae.inputs.pixels.stamps import light_curves, read_pixels
from lightkurve_vae.inputs.star import Star
from lightkurve_vae.position.difference import difference_image
from lightkurve_vae.transit.model import with_depth
from lightkurve_vae.views.fold import fold

PLANET = Ephemeris(3.21, 1401.3, 0.125)
SCALE = 21.0
RA, DEC = 80.0, -30.0


def dips(time, depth, ephemeris=PLANET):
    period = ephemeris.period.value
    phase = (time - ephemeris.epoch_time + period / 2) % period - period / 2
    return with_depth(period, ephemeris.duration.value, depth).observed(phase, 1 / 48)


def scene(
    stars=((0, 5e3, 5e-3),),
    turn=0.0,
    start=1400,
    size=11,
    sky=0.0,
    roll=0.0,
    well=np.inf,
    wcs=True,
    other=None,
):
    """A TESS cutout. Each star is (pixels east + 1j * north of the target, e-/s, depth)."""
    rng = np.random.default_rng(start)
    time = np.arange(start, start + 14, 1 / 48)
    centre = size // 2 + 0.2 + 1j * (size // 2 - 0.3)
    pointing = roll * (time % 0.245 / 0.245 - 0.5) * (1 + 0.4j)
    pointing += rng.normal(0, 1e-3, (len(time), 2)) @ [1, 1j]
    row, column = np.indices((size, size))
    flux = np.zeros((len(time), size, size)) + sky * (1 + (time % 7 / 7) ** 4)[:, None, None]
    for number, (place, light, depth) in enumerate(stars):
        at = centre + place * np.exp(-1j * turn) + pointing
        # A Moffat profile, which the package does not assume.
        profile = (1 + np.abs(column + 1j * row - at[:, None, None]) ** 2 / 1.8) ** -3 / 2.83
        own = other if other and number else PLANET
        flux += profile * light * (dips(time, depth, own)[:, None, None] if depth else 1)
    flux += rng.normal(size=flux.shape) * np.sqrt((flux + 100) / 1440)
    spilt = (flux - well).clip(0)
    flux -= spilt
    for way, share in ((1, 0.7), (-1, 0.3)):
        moving = np.zeros_like(flux[:, 0])
        for line in range(size)[::way]:
            moving += flux[:, line] + share * spilt[:, line]
            flux[:, line] = moving.clip(max=well)
            moving -= flux[:, line]
    header = {
        **{"CTYPE1": "RA---TAN", "CRVAL1": RA, "CRPIX1": centre.real + 1, "CDELT1": SCALE / 3600},
        **{"CTYPE2": "DEC--TAN", "CRVAL2": DEC, "CRPIX2": centre.imag + 1, "CDELT2": SCALE / 3600},
        **{"PC1_1": np.cos(turn), "PC1_2": -np.sin(turn)},
        **{"PC2_1": np.sin(turn), "PC2_2": np.cos(turn)},
    }
    tpf = real.from_arrays(time, flux, 0, "tess", header if wcs else {})
    if roll:
        tpf.hdu[1].data["POS_CORR1"], tpf.hdu[1].data["POS_CORR2"] = pointing.real, pointing.imag
    return tpf


def blend(place, light=500, **options):
    return scene(((0, 5e3, 0), (place, light, 20 / light)), **options)


def located(pixels, lc=None, ephemeris=PLANET, **options):
    stamps = read_pixels(pixels)
    signal = prepare(light_curves(stamps) if lc is None else lc, ephemeris, **options)
    return difference_image(signal, stamps)


@pytest.mark.parametrize("options", [{}, {"sky": 300}, {"roll": 0.8}, {"size": 31}, {"wcs": False}])
def test_the_target_passes_and_a_neighbour_fails(options):
    assert check_pixels(located(scene(**options))).passed
    image = located(blend(1.2 + 0.9j, **options))
    assert check_pixels(image).failed
    assert abs(image.offset - 1.5 * SCALE * u.arcsec) < 3 * image.offset_err < 10 * u.arcsec
    assert bool(image.warnings) == (image.position_angle is None) == ("wcs" in options)


@pytest.mark.parametrize("wcs", [True, False])
def test_sectors_with_turned_axes_agree_on_one_source(wcs):
    files = [blend(2, turn=i * np.pi / 2, start=1400 + 28 * i, wcs=wcs) for i in range(4)]
    image = located(lk.TargetPixelFileCollection(files))
    assert image.segments == 4
    assert image.offset_pixels == pytest.approx(2, abs=0.15)
    assert not wcs or abs(image.position_angle - 90 * u.deg) < 5 * u.deg


@pytest.mark.parametrize("place", [1.3, 2.5j])
def test_a_faint_target_is_told_from_a_brighter_neighbour(place):
    assert check_pixels(located(scene(((0, 2e3, 0.02), (place, 5e3, 0))))).passed
    assert check_pixels(located(scene(((0, 2e3, 0), (place, 5e3, 0.01))))).failed


def test_a_star_that_has_moved_is_not_taken_for_a_neighbour():
    tpf = scene(((1.2j, 5e3, 5e-3),))
    assert check_pixels(located(tpf)).passed is None
    motion = 1.2 * SCALE * 1000 / (tpf.time[0].jyear - 2000)
    tpf.hdu[0].header.update(RA_OBJ=RA, DEC_OBJ=DEC, PMRA=0.0, PMDEC=motion)
    assert check_pixels(located(tpf)).passed


@pytest.mark.parametrize(("light", "passed"), [(6e5, True), (4e6, None)])
def test_a_bleed_trail_is_no_offset(light, passed):
    assert check_pixels(located(scene(((0, light, 1e-3),), well=1e5))).passed is passed


def test_the_sky_does_not_dilute_the_light_curve():
    depths = [
        fold(prepare(light_curves(read_pixels(scene(sky=sky))), PLANET), "lightkurve").dips.depth
        for sky in (0, 300)
    ]
    assert depths[1] == pytest.approx(depths[0], rel=0.1)


def test_an_excluded_signal_is_left_out_of_the_pixels():
    binary = Ephemeris(6.42, 1401.3, 0.125)
    tpf = scene(((0, 5e3, 5e-3), (2, 1e3, 0.3)), other=binary)
    assert located(tpf, exclude=binary).offset_pixels < 0.2


def test_missing_frames_pixels_and_times_are_skipped():
    tpf = blend(-1.5)
    table = tpf.hdu[1].data
    table["FLUX"][::17], table["FLUX"][:, 0], table["TIME"][5::40] = np.nan, np.nan, np.nan
    table["FLUX"][3::50, 5, 5], table["FLUX"][100:110] = np.nan, 0
    before = table["FLUX"].copy()
    assert located(tpf).offset_pixels == pytest.approx(1.5, abs=0.15)
    np.testing.assert_array_equal(table["FLUX"], before)


def test_a_cosmic_ray_is_no_source():
    tpf = scene()
    tpf.hdu[1].data["FLUX"][np.abs(tpf.time.value - 1401.45).argmin(), 5, 8] += 3e4
    assert check_pixels(located(tpf)).passed


def test_pixels_without_the_dip_are_not_tested():
    lc = light_curves(read_pixels(scene()))
    assert "too weak" in check_pixels(located(scene(((0, 5e3, 0),)), lc)).message
    assert "no transit" in check_pixels(located(scene()[:40], lc)).message


def test_pixel_files_vet_themselves_through_the_roll():
    assert scene(roll=0.8).vet(PLANET).verdict == "planet candidate"
    report = blend(1.5, roll=0.8).vet(PLANET)
    assert report.verdict == "likely false positive"
    assert "pixels" in report.flags


def test_the_factory_s_time_label_does_not_misplace_tess_pixels():
    tpf = blend(1.5)
    lc = light_curves(read_pixels(tpf))[0]
    tpf.hdu[1].header["BJDREFI"] = 2454833
    assert lc.vet(PLANET, pixels=tpf).checks["pixels"].failed


def test_the_result_pickles_and_plots():
    image = pickle.loads(pickle.dumps(located(blend(2j))))
    assert image.describe_offset() in image.plot().get_title()
    assert image.describe_offset() in repr(image)
    assert "Position angle" in image._repr_html_()


def test_bad_pixels_are_refused_with_the_cause():
    tpf = scene()
    with pytest.raises(ValueError, match=r"TargetPixelFile.*not str"):
        read_pixels("star.fits")
    with pytest.raises(ValueError, match="at least 20 frames"):
        read_pixels(tpf[:5])
    lc = light_curves(read_pixels(tpf))[0]
    lc.meta.update(RA=RA + 1, DEC=DEC)
    tpf.hdu[0].header.update(RA_OBJ=RA, DEC_OBJ=DEC)
    with pytest.raises(ValueError, match="own pixel files"):
        located(tpf, lc)


def test_real_pixel_files_get_the_right_answer(data_path):
    for row in real.pixel_signals(data_path).itertuples():
        image = located(real.pixel_files(data_path, row), ephemeris=real.ephemeris(row))
        assert check_pixels(image).passed is (not row.off_target), row.name


def test_injections_into_real_pixels_are_told_apart(data_path):
    rng, failed = np.random.default_rng(7), {0: [], 1: []}
    for _, known in real.pixel_signals(data_path).groupby("file"):
        stamps = read_pixels(real.pixel_files(data_path, next(known.itertuples())))
        for distance, outcomes in failed.items():
            checks = real.injected_checks(stamps, known, distance, 20, 5, rng)
            outcomes += [check.failed for check in checks]
    assert np.mean(failed[0]) <= 0.02
    assert np.mean(failed[1]) >= 0.9


@pytest.mark.parametrize("kind", ["slope", "unlit columns", "unlit corner"])
def test_an_uneven_sky_takes_nothing_from_the_depth(kind):
    tpf = scene(stars=((0, 600, 0.02),))
    row, column = np.indices((11, 11))
    sky = {
        "slope": 1 + 0.025 * (column - 5) - 0.015 * (row - 5),
        "unlit columns": column >= 3,
        "unlit corner": (column < 9) & (row < 10),
    }[kind]
    glow = 100 + 400 * (tpf.time.value % 7 / 7) ** 4
    under_no_sky = tpf.vet(PLANET).fit.depth
    tpf.hdu[1].data["FLUX"] += glow[:, None, None] * sky
    assert tpf.vet(PLANET).fit.depth == pytest.approx(under_no_sky, rel=0.05)


@pytest.mark.parametrize(
    "name",
    [
        "cutouts/tic92581404_s0008_8x8_astrocut.fits.gz",
        "pixels/kplr006804648-q10-1000-cadences_lpd-targ.fits.gz",
    ],
)
@pytest.mark.filterwarnings("ignore::astropy.wcs.FITSFixedWarning")  # from lightkurve's cutout()
@pytest.mark.parametrize("center", [None, (4, 3)])
def test_a_trimmed_pixel_file_keeps_its_target(data_path, name, center):
    tpf = lk.read(data_path / name)
    trimmed = tpf.cutout(center, size=5)
    (whole,), (part,) = read_pixels(tpf), read_pixels(trimmed)
    corner = [trimmed.column - tpf.column, trimmed.row - tpf.row]
    np.testing.assert_allclose(part.catalogue + corner, whole.catalogue, atol=0.01)
    assert part.meta["RA"] == pytest.approx(tpf.ra, abs=1e-5)


def crowded(start, share):
    """The target has this share of the pipeline's aperture, which it shares with a neighbour."""
    tpf = scene(stars=((0, 5e3, 0.0118), (0, 5e3 * (1 / share - 1), 0)), start=start)
    tpf.hdu[2].data = 1 + 2 * (np.hypot(*np.indices((11, 11)) - 5) < 2)
    tpf.hdu[1].header.update({"CROWDSAP": share, "1CRV5P": 0, "2CRV5P": 0})
    tpf.hdu[0].header.update(RADIUS=1.0, LOGG=4.44, TEFF=5772)
    return lk.TessTargetPixelFile(tpf.hdu)


def test_the_pixels_headers_serve_the_light_curves_made_from_them():
    files = [crowded(1400, 0.8), crowded(1428, 0.5)]
    curves = lk.LightCurveCollection([tpf.to_lightcurve() for tpf in files])
    masked = files[1].to_lightcurve(aperture_mask=files[1].pipeline_mask)
    for lc in (curves[1], masked, curves, curves.stitch(), curves[1].fold(2.0)):
        report = lc.vet(PLANET, pixels=files)
        assert report.fit.depth / report.planet.flux_share == pytest.approx(0.0118, rel=0.04)
        assert report.star.radius.value == 1
    assert "CROWDSAP" not in curves[1].meta
    other = files[1].to_lightcurve(aperture_mask="all")
    assert other.vet(PLANET, pixels=files).planet.flux_share == 1


@pytest.mark.parametrize("on_target", [True, False])
def test_the_pixels_clear_a_neighbour_or_make_it_the_source(on_target):
    tpf = scene([(0, 5e3, 2e-3 * on_target), (1.2 + 0.9j, 2e3, 6e-3 * (not on_target))], turn=0.7)
    east, north = np.array([[0, 1.2, 6], [0, 0.9, 0]]) * SCALE / 3600
    stars = {"ra": RA + east / np.cos(np.radians(DEC)), "dec": DEC + north, "Tmag": [11, 12, 19]}
    star = Star(0.9, 4.5, 5400, position=(RA, DEC))
    found = tpf.vet(PLANET, star=star).validate(nearby_stars=stars)
    assert found.nearby_stars["cleared_by"][1] == ("pixels" if on_target else "")
    assert found.nfpp < 1e-4 if on_target else found.nfpp > 0.95
    assert found.plot().axes[1].images
