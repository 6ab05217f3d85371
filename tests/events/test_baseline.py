"""What is taken out of a series, and the seasons of `transform="anomaly"`."""

from datetime import date, datetime

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from events.backgrounds import HARDER, USUAL, records

HOURS = pl.datetime_range(datetime(2015, 1, 1), datetime(2018, 12, 31, 23), "1h", eager=True)


def weather(times, seed=0):
    """A yearly cycle of 10, a daily one of 6, and the values with unit noise."""
    days = times.dt.epoch("s").to_numpy() / 86_400
    usual = 12 - 10 * np.cos(2 * np.pi * days / 365.2425) - 6 * np.cos(2 * np.pi * (days - 0.125))
    return usual, usual + np.random.default_rng(seed).standard_normal(len(days))


@pytest.mark.parametrize(
    ("name", "trend", "cycles", "spread"),
    [
        ("noise", None, [], False),
        ("AR(1)", None, [], False),
        ("walk", None, [], False),
        ("line", "straight", [], False),
        ("growth", "curved", [], False),
        ("growth in proportion", "curved", [], True),
        ("slow cycle", None, [200], False),
        ("fast cycle", None, [12], False),
        ("widening", None, [], True),
    ],
)
def test_only_what_is_there_is_taken_out(name, trend, cycles, spread):
    found = [
        vx.extremes(column).baselines.row(0)[1:]
        for column in records((USUAL | HARDER)[name], 20, 3)[0].T
    ]
    right = [it == (trend, 0, pytest.approx(cycles, rel=0.005), spread) for it in found]
    assert sum(right) >= 18


def test_the_baseline_and_the_spread_are_in_the_units_of_the_values():
    growth = np.exp(np.linspace(0, 5, 4000))
    values = growth * (1 + 0.03 * np.random.default_rng(0).standard_normal(4000))
    for tail in ("high", "low"):
        report = vx.extremes(values, tail=tail)
        samples = report.samples()
        assert samples["baseline"].to_numpy() == pytest.approx(growth, rel=0.02)
        assert samples["spread"].to_numpy() == pytest.approx(0.03 * growth, rel=0.2)
        levelled = (values - samples["baseline"].to_numpy()) / samples["spread"].to_numpy()
        assert (
            samples["degree"].to_list() == vx.degrees(levelled * (-1) ** (tail == "low")).tolist()
        )
        assert report.events["value"].to_list() == values[report.events["index"]].tolist()
        assert 1 in report.events["height_rank"]
        assert (
            "Taken out before the graph was built: a curved trend and a changing spread."
            in repr(report)
        )
    plain = vx.extremes(values, baseline=None).samples()
    assert plain["degree"].to_list() == vx.degrees(values).tolist()
    assert plain["baseline"].null_count() == 4000


def test_a_day_and_a_year_together_at_uneven_times_with_a_gap():
    kept = np.random.default_rng(0).random(len(HOURS)) < 0.4
    kept[9000:12_000] = False
    times = HOURS.filter(kept)
    usual, values = weather(times)
    values[5000] += 7
    report = vx.extremes(values, time=times)
    assert report.samples()["baseline"].to_numpy() == pytest.approx(usual, abs=0.3)
    assert report.events.filter(pl.col("p_value") <= 0.05)["index"].to_list() == [5000]
    assert "a yearly cycle and a daily cycle" in repr(report)


@pytest.mark.parametrize("period", [7.3, 41_000.0])
def test_a_cycle_of_any_length_in_a_long_record(period):
    cycle = 5 * np.sin(2 * np.pi * np.arange(300_000) / period)
    report = vx.extremes(cycle + np.random.default_rng(0).standard_normal(len(cycle)))
    assert np.abs(report.samples()["baseline"].to_numpy() - cycle).max() < 0.15


def test_a_level_shift_is_no_event_and_a_brief_plateau_is():
    values = np.random.default_rng(0).standard_normal(2000)
    values[700:] += 15
    values[1500:1550] += 8
    report = vx.extremes(values)
    assert report.baselines["shifts"].item() == 1
    standing = report.events.filter(pl.col("p_value") <= 0.05)["index"]
    assert len(standing)
    assert standing.is_between(1500, 1549).all()


def test_a_gap_in_a_trend_is_no_level_shift():
    values = records(USUAL["line"], 40)[0]
    values[1200:1400] = np.nan
    assert vx.extremes(values).baselines["shifts"].sum() <= 1


def test_a_huge_outlier_does_not_bend_the_baseline():
    values = records(USUAL["parabola"], 1)[0].ravel()
    values[[300, 1000]] += 1e9, 7
    events = vx.extremes(values).events
    assert sorted(events.filter(pl.col("p_value") <= 0.05)["index"]) == [300, 1000]


def test_nothing_comes_from_later_data_with_the_past():
    values = records(USUAL["parabola"], 1, 10)[0].ravel()
    whole, early = (vx.extremes(it, direction="past", top=2000) for it in (values, values[:900]))
    assert whole.samples()["degree"][:900].equals(early.samples()["degree"])
    both = early.events.join(whole.events, "index").drop_nulls("p_value")
    assert both.height > 20
    assert both["p_value"].to_list() == pytest.approx(both["p_value_right"].to_list())
    assert "No baseline was taken out" in repr(whole)


def highest_anomaly(times, values):
    report = vx.extremes(values, time=times, transform="anomaly", baseline=None)
    return report.events["time"][0], report.samples()["value"].to_numpy()


def test_a_spike_in_the_only_september_leads():
    days = pl.date_range(date(2020, 1, 1), date(2021, 6, 30), eager=True)
    values = weather(days)[1]
    values[days.index_of(date(2020, 9, 15))] = 40
    assert highest_anomaly(days, values)[0] == date(2020, 9, 15)


def test_a_spike_leaves_no_false_low_in_the_other_year():
    days = pl.date_range(date(2021, 1, 1), date(2022, 12, 31), eager=True)
    usual, values = weather(days)
    values[100] += 15
    assert highest_anomaly(days, values)[1] == pytest.approx(values - usual, abs=0.5)


def test_a_warm_night_leads_among_hours():
    values, night = weather(HOURS)[1], datetime(2017, 5, 5, 3)
    values[HOURS.index_of(night)] += 8
    assert highest_anomaly(HOURS, values)[0] == night


def test_monthly_anomalies_are_from_the_mean_of_each_calendar_month():
    values = np.random.default_rng(0).random((30, 12)) + 50 * (np.arange(12) == 11)
    anomalies = highest_anomaly(np.datetime64("1990-01") + np.arange(360), values.ravel())[1]
    assert anomalies == pytest.approx((values - values.mean(axis=0)).ravel())
