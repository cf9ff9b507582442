"""Stars that share an ephemeris, against those that only seem to among many."""

import numpy as np
import pytest
from stars import START, dimmed, noisy, sectors

import lightkurve_vae as lkv
from lightkurve_vae.catalog.contamination import NOTE, flag_contamination
from lightkurve_vae.ephemeris.matching import Timing
from lightkurve_vae.inputs.curves.curve import read_curve
from lightkurve_vae.inputs.signal import Signal
from lightkurve_vae.transit.model import typical_duration

TIME = sectors(minutes=30)
SECTOR = read_curve(noisy(TIME, 1))


def measured(rng, period, epoch, snr, place):
    """The row of a signal whose ephemeris is off by what a search at this S/N leaves."""
    duration = 0.8 * float(typical_duration(period))
    error, middle = duration / (np.sqrt(12) * snr), START + 13
    epoch += period * round((middle - epoch) / period) + error * rng.normal()
    period *= 1 + error / 7.5 * rng.normal()
    timing = list(Timing.of(Signal(SECTOR, period, epoch, duration), snr))
    note = {"timing": timing, "span": SECTOR.span, "star": None, "place": place}
    return {"period": period, "snr": snr, "single": False, "file": "star", NOTE: note}


def flagged(count, placed, echoes=200):
    """The flags of unrelated signals in one sector's field, and of echoes beside some of them."""
    rng = np.random.default_rng(count)
    period, epoch = np.exp(rng.uniform(np.log(0.5), np.log(13), count)), rng.uniform(0, 99, count)
    place = rng.uniform([30, -12], [126, 12], (count, 2)) * (1 if placed else np.nan)
    snr, faint = 10 ** rng.uniform(0.9, 2.3, count), 10 ** rng.uniform(0.9, 1.7, echoes)
    beside = place[:echoes] + rng.normal(0, 1 / 60, (echoes, 2))
    rows = [measured(rng, *signal) for signal in zip(period, epoch, snr, place, strict=True)]
    rows += [measured(rng, *x) for x in zip(period, epoch, faint, beside, strict=False)]
    flag_contamination(rows, list(range(len(rows))))
    flags = np.array([row["contamination"] for row in rows])
    return flags[echoes:count], flags[count:]


@pytest.mark.parametrize(
    ("count", "placed", "found"), [(20_000, True, 0.99), (1000, False, 0.9), (20_000, False, 0.4)]
)
def test_few_unrelated_signals_are_flagged_however_many_there_are(count, placed, found):
    unrelated, echoes = flagged(count, placed)
    assert unrelated.mean() <= 0.01 and echoes.mean() >= found


def flags(*stars, period=3.3):
    """Each star is (depth, RA), with a dip at one ephemeris."""
    signal = lkv.Ephemeris(period, START + 5, 0.12, single=period > 30)
    curves = [
        noisy(TIME, dimmed(TIME, period, START + 5, 2.9, depth), seed, RA=ra, DEC=-20.0)
        for seed, (depth, ra) in enumerate(stars)
    ]
    return list(lkv.vet_catalog([(lc, signal) for lc in curves], progress=False)["contamination"])


def test_a_star_without_a_dip_contaminates_nothing():
    assert flags((5e-3, None), (1e-7, None)) == [False, False]


@pytest.mark.parametrize("period", [3.3, 50])
def test_a_neighbours_echo_is_flagged(period):
    assert flags((2e-2, 80.0), (3e-3, 80.02), period=period) == [True, True]


def test_distant_stars_share_a_signal_only_if_several_do():
    assert flags((5e-3, 80.0), (5e-3, 95.0)) == [False, False]
    assert flags((5e-3, 80.0), (5e-3, 95.0), (5e-3, 110.0)) == [True] * 3


def test_a_list_may_give_the_positions():
    lc = noisy(TIME, dimmed(TIME, 3.3, START + 5, 2.9, 5e-3))
    row = {"period": 3.3, "epoch_time": START + 5, "Dec": "-20:00:00"}
    for ra, near in (("05:20:04", True), (95.0, False)):
        rows = [row | {"lc": lc, "RA": 80.0}, row | {"lc": lc.copy(), "RA": ra}]
        assert list(lkv.vet_catalog(rows, progress=False)["contamination"]) == [near] * 2
