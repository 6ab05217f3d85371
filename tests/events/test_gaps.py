"""Gaps, ends, droughts and separation."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import visiplex as vx

NOISE = np.random.default_rng(0).standard_normal(2000)
HOURS = np.datetime64("2020-01-01T00", "ms") + np.arange(2000) * np.timedelta64(1, "h")


@pytest.mark.parametrize("baseline", ["auto", None])
@pytest.mark.parametrize("absent", [True, False])
def test_no_event_spans_a_long_gap(absent, baseline):
    frame = pl.DataFrame({"time": range(2000), "x": pl.Series(NOISE).scatter([999, 1400], 9)})
    inside = pl.col("time").is_between(1000, 1399)
    gappy = frame.filter(~inside) if absent else frame.with_columns(x=pl.when(~inside).then("x"))
    report = vx.extremes(gappy, baseline=baseline, separation=1 if absent else 401)
    spikes = report.events.filter(value=9).sort("time")
    assert spikes.select("time", "truncated").rows() == [(999, True), (1400, True)]
    assert report.missing == {"x": 400}


def test_only_events_at_an_edge_are_truncated():
    events = vx.extremes(pl.Series(NOISE).scatter([0, 700, 1999], 9).scatter([701], None)).events
    assert sorted(events.filter("truncated")["index"]) == [0, 1999]


@pytest.mark.parametrize(
    ("times", "absent"),
    [
        (np.delete(HOURS, [5, 6, 900]), 3),
        (np.delete(np.datetime64("1900-01") + np.arange(100), [50]), 1),
        (np.busday_offset("2020-01-01", np.arange(500)), 0),
        (HOURS[np.is_busday(HOURS.astype("M8[D]")) & (np.arange(2000) % 24 < 8)], 0),
        (np.cumsum(np.random.default_rng(0).exponential(size=500)), 0),
    ],
    ids=["hours", "months", "business days", "trading hours", "irregular"],
)
def test_absent_rows_count_as_missing_but_closing_times_do_not(times, absent):
    assert vx.extremes(NOISE[: len(times)], time=times).missing == {"value": absent}


def test_a_drought_leads_the_low_tail():
    rng = np.random.default_rng(0)
    rain = (rng.exponential(8, 5000) * (rng.random(5000) < 0.4)).round(1)
    rain[1999:2301] = np.r_[30, np.zeros(300), 30]
    first = vx.extremes(rain, tail="low").events.row(0, named=True)
    assert (first["start"], first["end"]) == (2000, 2299)
    assert first["p_value"] < 1e-6


@pytest.mark.parametrize(
    ("times", "separation"),
    [(None, 48), (HOURS, "48h"), (HOURS, timedelta(days=2)), (np.arange(2000) / 4, 12.0)],
)
def test_close_events_are_merged(times, separation):
    values = pl.Series(NOISE / 10).scatter([500, 540, 588, 1000, 1049], [8, 9, 7, 6, 6])
    events = vx.extremes(values, time=times, separation=separation, top=3).events
    assert sorted(events["index"].head(3)) == [540, 1000, 1049]
    clock = pl.Series(range(2000) if times is None else times)
    assert events.filter(index=540).select("start", "end").row(0) == (clock[500], clock[588])


def test_a_spike_that_stands_out_is_not_lost_beside_a_higher_one():
    events = vx.extremes(
        pl.Series(NOISE + np.arange(2000)).scatter([1000, 1010], [1060, 1080])
    ).events
    assert sorted(events.filter(pl.col("p_value") <= 0.05)["index"]) == [1000, 1010]


@pytest.mark.parametrize("every", [None, 100])
def test_no_two_listed_events_are_within_the_separation(every):
    events = vx.extremes(NOISE, separation=5, top=8, every=every).events.sort("start")
    assert (events["start"][1:] - events["end"][:-1]).min() > 5


@pytest.mark.parametrize(
    ("times", "separation"), [(None, "48h"), (HOURS, 2.5), (None, 0), (None, "x")]
)
def test_a_separation_that_does_not_fit_the_times(times, separation):
    with pytest.raises(vx.InputError, match="separation"):
        vx.extremes(NOISE, time=times, separation=separation)
