"""Each statistical claim about `snapshots`, on seeded simulations."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from markets import hourly, hours, panel, steps

pytestmark = pytest.mark.slow


def assert_calibrated(values, rows):
    summary = vx.snapshots(values, every=rows).summary
    low, excess, high = summary.select("low", "excess", "high").to_numpy().T
    assert np.mean((low <= excess.mean()) & (excess.mean() <= high)) >= 0.9
    assert np.mean(high - low) <= 2 * (2 * 1.96 * excess.std())


@pytest.mark.parametrize("correlation", [0, 0.25, 0.5, 0.9])
@pytest.mark.parametrize(
    ("rows", "series", "gaps"), [(63, 2, 0), (63, 30, 0), (250, 8, 0.2), (5000, 4, 0.05)]
)
def test_the_interval_covers_and_is_not_too_wide(rows, series, gaps, correlation):
    random = np.random.default_rng(11)
    values = steps(random, rows * (200 if rows > 1000 else 400), series, correlation).cumsum(axis=0)
    values[random.random(values.shape) < gaps] = np.nan
    assert_calibrated(values, rows)


@pytest.mark.parametrize("kind", ["heavy tails", "sectors", "one pair", "bursts", "opposed"])
def test_the_interval_holds_beyond_one_gaussian_factor(kind):
    random, rows = np.random.default_rng(12), 250 * 400
    make = {
        "heavy tails": lambda: steps(random, rows, 12, 0.4) / random.chisquare(3, (rows, 1)) ** 0.5,
        "sectors": lambda: np.hstack([steps(random, rows, 5, 0.6) for _ in range(4)]),
        "one pair": lambda: steps(random, rows, 12, np.r_[0.95, 0.95, np.zeros(10)]),
        "bursts": lambda: steps(
            random, rows, 12, random.uniform(0, 0.9, (rows // 10, 1)).repeat(10, 0)
        ),
        "opposed": lambda: steps(random, rows, 12, 0.7) * np.resize([1, -1], 12),
    }
    assert_calibrated(make[kind]().cumsum(axis=0), 250)


@pytest.mark.parametrize(("rows", "series"), [(21, 30), (63, 2), (63, 10), (63, 40), (500, 5)])
def test_unrelated_walks_are_seldom_significant(rows, series):
    values = np.random.default_rng(13).normal(size=(1500 * rows, series)).cumsum(axis=0)
    assert 0.02 < (vx.snapshots(values, every=rows).summary["p_value"] < 0.05).mean() <= 0.07


@pytest.mark.parametrize(
    ("rows", "series", "cycle"), [(63, 5, 6), (100, 5, 2), (200, 12, 6), (720, 5, 6), (240, 5, 1)]
)
def test_nor_are_series_that_share_only_a_daily_cycle(rows, series, cycle):
    values = hourly(np.random.default_rng(14), 600 * rows, series, cycle)
    summary = vx.snapshots(values, time=hours(len(values)), every=rows).summary
    assert (summary["p_value"] < 0.05).mean() <= 0.07
    assert summary["excess"].mean() < 0.006


def test_dependence_shows_through_a_daily_cycle():
    random = np.random.default_rng(15)
    values = hourly(random, 72_000, 5, 6) + hourly(random, 72_000, 1, 0)
    summary = vx.snapshots(values, time=hours(len(values)), every=720).summary
    assert (summary["p_value"] < 0.05).mean() > 0.95


@pytest.mark.parametrize(
    ("correlation", "options"), [(0, {}), (0.5, {}), (0.5, {"every": 9, "period": 63})]
)
def test_steady_data_has_one_regime(correlation, options):
    random, options = np.random.default_rng(16), {"every": 63} | options
    runs = [
        vx.snapshots(steps(random, 2520, 8, correlation).cumsum(axis=0), **options)
        for _ in range(100)
    ]
    assert np.mean([study.regimes.height == 1 for study in runs]) >= 0.95
    if not correlation:
        assert np.mean(["no more than chance" in study.verdict[0] for study in runs]) >= 0.97


def test_a_planted_crisis_is_found_to_within_a_window():
    correlation, found = np.repeat([0.2, 0.7, 0.2], [63 * 20, 63 * 6, 63 * 14])[:, None], 0
    for seed in range(40):
        values = steps(np.random.default_rng(seed), 2520, 15, correlation).cumsum(axis=0)
        cuts = vx.snapshots(values, every=63).regimes["start"].to_numpy()[1:] / 63
        found += len(cuts) == 2 and np.abs(cuts - [20, 26]).max() <= 1
    assert found >= 36


def test_a_short_crisis_among_calm_windows_is_one_regime():
    correlation, found = np.repeat([0.1, 0.7, 0.1], [6000, 2000, 8000])[:, None], 0
    for seed in range(20):
        values = steps(np.random.default_rng(seed), 16_000, 8, correlation).cumsum(axis=0)
        found += vx.snapshots(values, every=1000).regimes["windows"].to_list() == [6, 2, 8]
    assert found >= 18


def test_a_regime_of_the_dow_starts_with_the_financial_crisis(data):
    regimes = vx.snapshots(data / "markets/dow30_daily_1998_2013.csv").regimes
    assert regimes.columns == ["regime", "start", "end", "windows", "excess"]
    assert regimes["start"].is_between(date(2007, 7, 1), date(2008, 12, 31)).any()


def test_a_planted_factor_leads_the_drivers():
    frame = panel(2520, 8, np.r_[np.full(5, 0.4), 1, 0.4, 0.4])
    study = vx.snapshots(frame, every="1y")
    leaders = study.drivers.group_by("start").agg(pl.col("series").get(pl.col("excess").arg_max()))
    assert set(leaders["series"]) == {"s05"}
    own = study.pairs.filter((pl.col("a") == "s05") | (pl.col("b") == "s05"))
    own = own.group_by("start", maintain_order=True).agg(pl.mean("excess"))
    assert study.drivers.filter(series="s05")["excess"].to_numpy() == pytest.approx(
        own["excess"].to_numpy()
    )


def test_gaps_do_not_make_a_hub():
    random, rows = np.random.default_rng(17), 63 * 200
    values = np.column_stack([random.normal(size=rows), steps(random, rows, 30, 0.5)]).cumsum(
        axis=0
    )
    values[np.arange(rows) % 63 < 41, 0] = np.nan
    assert (vx.snapshots(values, every=63).summary["hub"] == "0").mean() <= 0.08


@pytest.mark.parametrize("name", ["dow30_daily_1998_2013.csv", "us13_minute_2019_2020.parquet"])
def test_real_returns_are_calibrated_too(data, name):
    prices = vx.read(data / "markets" / name)[:, 1:11].drop_nulls().to_numpy()
    returns, random = np.diff(np.log(prices), axis=0), np.random.default_rng(18)
    # Rows drawn at random are steady, and stretches from different times are unrelated.
    assert_calibrated(returns[random.integers(len(returns), size=250 * 300)].cumsum(axis=0), 250)
    rows = random.integers(len(returns) - 63, size=(1000, 1, 10)) + np.arange(63)[:, None]
    apart = returns[rows, np.arange(10)].reshape(-1, 10).cumsum(axis=0)
    assert (vx.snapshots(apart, every=63).summary["p_value"] < 0.05).mean() <= 0.07
