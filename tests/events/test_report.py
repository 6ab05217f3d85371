"""The frames of a report, its options and its errors."""

import pickle
from dataclasses import FrozenInstanceError
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import visiplex as vx
from events import oracle

DAYS = pl.date_range(date(2020, 1, 1), date(2022, 12, 31), eager=True)
STEPS = np.random.default_rng(0).integers(-3, 4, (2, len(DAYS)))
WIDE = pl.DataFrame({"day": DAYS, "a": STEPS[0].cumsum() / 10 + 50, "b": STEPS[1].cumsum()})
GAPPY = WIDE["a"].scatter([0, 5, 6, 400], None)


@pytest.mark.parametrize("tail", ["high", "low"])
@pytest.mark.parametrize("peaks", [False, True])
def test_ranks_follow_their_definition_sorted_or_not(tail, peaks):
    report = vx.extremes(GAPPY, tail=tail, peaks=peaks, baseline=None)
    heights = (GAPPY if tail == "high" else -GAPPY).to_list()
    degrees = dict(report.samples().drop_nulls("degree").select("index", "degree").rows())
    by_degree, by_height = (
        oracle.ranks(heights, degrees),
        oracle.ranks(heights, dict.fromkeys(degrees, 0)),
    )
    wanted = [
        (row, GAPPY[row], degrees[row], rank, by_height[row]) for row, rank in by_degree.items()
    ]
    wanted += [] if peaks else [(row, None, None, None, None) for row in (0, 5, 6, 400)]
    assert report.ranks.drop("series", "tail", "time").rows() == wanted
    assert report.ranks_of(report.ranks["index"]).drop("time").rows() == wanted


def test_ranks_of_a_few_in_a_long_series():
    report = vx.extremes(np.random.default_rng(0).poisson(4, 600_000))
    some = report.ranks[[500_000, 0, 77, 77]].drop("series", "tail")
    assert_frame_equal(report.ranks_of(some["index"]), some)


def test_peaks_see_each_other_once_the_shoulder_is_gone():
    ranks = vx.extremes([0, 1, 0, 4, 5, 5, 0], peaks=True).ranks
    assert ranks.select("index", "degree").rows() == [(4, 1), (1, 1)]


@pytest.mark.parametrize("peaks", [False, True])
def test_past_degrees_do_not_look_ahead(peaks):
    def degrees(values):
        return vx.extremes(values, direction="past", peaks=peaks).samples()["degree"]

    whole = degrees(WIDE["b"])
    for cut in (50, 333, 800):
        known = degrees(WIDE["b"][:cut])
        assert known.drop_nulls().equals(whole[:cut].filter(known.is_not_null()))


def test_many_series_equal_one_at_a_time():
    alone = [vx.extremes(WIDE, value=name, tail=tail) for name in "ab" for tail in ("high", "low")]
    long = WIDE.unpivot(index="day", variable_name="name").sort("day", "name")
    for together in (
        vx.extremes(WIDE, value=["a", "b"], tail="both"),
        vx.extremes(long, by="name", tail="both"),
    ):
        assert together.series == ("a", "b")
        for part in ("events", "ranks", "thresholds", "comparison"):
            parts = pl.concat([getattr(report, part) for report in alone], how="vertical_relaxed")
            assert_frame_equal(getattr(together, part), parts)
        assert together.degree_curve("b", "low").equals(alone[3].degree_curve())
        with pytest.raises(vx.InputError, match="series must be one of 'a', 'b'"):
            together.samples()


def test_any_container_gives_the_same_events(tmp_path):
    frame, days, values = WIDE.select("day", "a"), DAYS.to_numpy(), WIDE["a"].to_numpy()
    frame.write_csv(tmp_path / "a.csv")
    pieces = pl.concat([frame[:300], frame[300:]], rechunk=False)
    wanted = vx.extremes(values, time=days).events.select("index", "degree")
    for data in (pieces, frame.reverse().lazy(), tmp_path / "a.csv", pd.Series(values, days)):
        assert_frame_equal(vx.extremes(data).events.select("index", "degree"), wanted)


def test_each_calendar_window_lists_its_own_leaders():
    report = vx.extremes(WIDE, value="a", every="1y", top=2)
    events = report.events
    assert events["window"].unique(maintain_order=True).to_list() == [
        date(year, 1, 1) for year in (2020, 2021, 2022)
    ]
    assert events["time"].dt.truncate("1y").equals(events["window"])
    assert events["index"].is_unique().all()


def test_a_transform_comes_first():
    report = vx.extremes(WIDE, value="a", transform="diff")
    whole_steps = vx.extremes([None, *STEPS[0, 1:].tolist()])
    assert report.events["index"].equals(whole_steps.events["index"])
    assert report.missing == {"a": 0}
    no_steps = vx.extremes([1.0], transform="diff")
    assert no_steps.events.is_empty()
    assert no_steps.ranks_of([0])["degree"].to_list() == [None]


def test_an_anomaly_finds_the_hot_day_in_march():
    days = pl.date_range(date(2000, 1, 1), date(2009, 12, 31), eager=True)
    heat = (
        15
        - 12 * np.cos(days.dt.ordinal_day().to_numpy() / 58.1)
        + np.random.default_rng(0).normal(size=len(days))
    )
    heat[days.index_of(date(2004, 3, 9))] += 9
    assert vx.extremes(heat, time=days, transform="anomaly").events.filter(height_rank=1)[
        "time"
    ].item() == date(2004, 3, 9)


@pytest.mark.parametrize(
    ("tail", "direction"), [("high", "both"), ("low", "both"), ("high", "past")]
)
def test_the_degree_curve_of_noise_follows_the_theory(tail, direction):
    noise = np.random.default_rng(0).random(300_000)
    curve = vx.extremes(noise, kind="horizontal", tail=tail, direction=direction).degree_curve()
    counts, bounds = np.histogram(noise, 100)
    assert curve["samples"].to_list() == counts.tolist()
    assert curve["value"].to_numpy() == pytest.approx((bounds[1:] + bounds[:-1]) / 2)
    assert curve["mean_degree"].to_numpy() == pytest.approx(curve["expected"].to_numpy(), rel=0.07)


def test_a_report_is_immutable_and_pickles():
    values, times = WIDE["a"].to_numpy().copy(), np.arange(len(DAYS)) ** 2
    report, untouched = (
        vx.extremes(values.copy(), time=times.copy()),
        vx.extremes(values, time=times),
    )[::-1]
    values[:], times[:] = 0, 0
    for part in ("events", "ranks", "comparison"):
        getattr(report, part).drop_in_place("index")
        assert_frame_equal(
            getattr(pickle.loads(pickle.dumps(report)), part), getattr(untouched, part)
        )
    with pytest.raises(FrozenInstanceError):
        report.kind = "horizontal"


def test_a_report_says_what_it_used():
    report = vx.extremes(pl.DataFrame({"day": DAYS, "<level>": GAPPY.fill_null(np.nan)}))
    assert (report.columns, report.time, report.missing) == (("<level>",), "day", {"<level>": 4})
    assert "in '<level>': 1,096 samples (4 missing), spaced by time, natural graph" in repr(report)
    assert str(report.events["time"][0]) in repr(report)
    assert "<level>" not in report._repr_html_()


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (WIDE, {}, "any of 'a', 'b'"),
        ([np.nan, np.nan], {}, "all 2 values of 'value' are missing"),
        ([1, 2], {"baseline": "none"}, "baseline must be"),
        ([1, np.inf], {}, "inf at row 1"),
        ([1, 2], {"top": 0}, "top must be"),
        ([1, 2], {"tail": "upper"}, "tail must be"),
        ([1, 2], {"peaks": "no"}, "peaks must be"),
        ([1, 2], {"rank_by": "height"}, "rank_by must be"),
        ([1, 2], {"rank_by": "closeness", "direction": "past"}, "whole graph"),
        ([1, 2], {"transform": "anomaly", "direction": "past"}, "look ahead"),
        ([1, 2], {"every": "1y"}, "every='1y' needs dates"),
        ([1, 2], {"block": "1y"}, "block='1y' needs dates"),
        ([1, 2], {"percentile": 101}, "percentile must be"),
        ([1, 2], {"sigmas": -1}, "sigmas must be"),
        ([1, 2], {"floor": np.nan}, "floor must be"),
    ],
)
def test_bad_input_is_named(data, options, cause):
    with pytest.raises(vx.InputError, match=cause):
        vx.extremes(data, **options)


@pytest.mark.parametrize("index", [[-1], [3], [0.5]])
def test_ranks_of_rows_that_do_not_exist(index):
    with pytest.raises(vx.InputError, match="from 0 to 2"):
        vx.extremes([0, 1, 0]).ranks_of(index)
