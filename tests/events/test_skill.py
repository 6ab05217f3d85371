"""Planted events are found, and p-values are calibrated, on backgrounds of many kinds."""

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from events.backgrounds import HARDER, HELD_OUT, USUAL, ar1, records, share_found

SETS = pytest.mark.parametrize("backgrounds", [USUAL, HELD_OUT], ids=["usual", "held out"])
STANDS_OUT = pl.col("p_value") <= 0.05


def peaks(values, chosen, **options):
    events = vx.extremes(values, **options).events
    return events.group_by("series", maintain_order=True).agg(chosen)["index"].to_list()


def among_first_ten(background, width=0):
    values, places = records(background, 30, 10, width)
    return share_found(peaks(values, pl.col("index").head(10)), places, 2 * width)


def false_alarms(values, **options):
    return np.mean(
        [bool(rows) for rows in peaks(values, pl.col("index").filter(STANDS_OUT), **options)]
    )


@SETS
def test_spikes_lead(backgrounds):
    shares = [among_first_ten(background) for background in backgrounds.values()]
    assert np.mean(shares) >= 0.95
    assert min(shares) >= 0.85


@SETS
def test_bumps_lead(backgrounds):
    assert np.mean([among_first_ten(it, width=4) for it in backgrounds.values()]) >= 0.88


@pytest.mark.parametrize("name", HARDER)
def test_spikes_lead_on_a_walk_and_among_level_shifts(name):
    assert among_first_ten(HARDER[name]) >= 0.8


@SETS
def test_spikes_stand_out(backgrounds):
    planted = [records(background, 30, 5) for background in backgrounds.values()]
    chosen = pl.col("index").filter(STANDS_OUT)
    assert (
        np.mean([share_found(peaks(values, chosen), places) for values, places in planted]) >= 0.88
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", [*USUAL, *HELD_OUT, *HARDER])
def test_records_without_events_seldom_have_one_that_stands_out(name):
    assert false_alarms(records((USUAL | HELD_OUT | HARDER)[name], 300)[0]) <= 0.07


@pytest.mark.slow
@pytest.mark.parametrize("phi", [-0.5, 0, 0.6, 0.95])
@pytest.mark.parametrize("length", [30, 120, 600])
def test_short_records_and_long_memories_are_calibrated(length, phi):
    noise = np.random.default_rng(0).standard_normal((400, length))
    assert false_alarms(np.column_stack([ar1(row, phi) for row in noise])) <= 0.07


@pytest.mark.slow
def test_p_values_are_calibrated_at_uneven_times_and_from_the_past_alone():
    rng = np.random.default_rng(0)
    values = records(USUAL["AR(1)"], 200)[0]
    assert false_alarms(np.where(rng.random(values.shape) < 0.3, np.nan, values)) <= 0.07
    assert false_alarms(values[:500], direction="past") <= 0.07


@pytest.mark.parametrize("length", [60, 150, 500, 5000])
def test_a_walk_has_no_trend(length):
    report = vx.extremes(np.random.default_rng(0).standard_normal((length, 200)).cumsum(axis=0))
    assert report.baselines["trend"].count() <= 10


def test_dry_spells_are_calibrated():
    rng = np.random.default_rng(0)
    rain = rng.exponential(size=(1000, 300)) * (rng.random((1000, 300)) < 0.4)
    assert 0.01 <= false_alarms(rain, tail="low") <= 0.07


@pytest.mark.parametrize("edge", ["first", "last", "gap"])
def test_a_spike_at_an_edge_is_found_as_often_as_in_the_middle(edge):
    def share(row):
        values = records(USUAL["line"], 200)[0]
        values[row] = 0.02 * row + 4
        values[1200:1400] = np.nan
        return share_found(peaks(values, pl.col("index").head(10)), [[row]] * 200)

    assert share({"first": 0, "last": 1999, "gap": 1199}[edge]) >= share(600) - 0.03
