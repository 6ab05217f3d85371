"""What must not move the excess, and the columns that say what a window holds."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import spearmanr

import visiplex as vx
from markets import panel

FRAME = panel(2520, 10, 0.5)


def filled(frame):
    return frame.upsample("time", every="1d").fill_null(strategy="forward")


def test_constant_columns_are_no_layers():
    study = vx.snapshots(FRAME.with_columns(s01=1.0, s04=2, s05=0.5))
    plain = vx.snapshots(FRAME.drop("s01", "s04", "s05"))
    for table in ("summary", "pairs", "drivers"):
        assert_frame_equal(getattr(study, table), getattr(plain, table), check_exact=True)
    assert study.names == plain.names
    assert "'s01', 's04'" in study.notes[0]


def test_a_halted_stock_does_not_dilute_the_excess():
    trading = pl.when(~pl.int_range(pl.len()).is_between(100, 589)).then(pl.col("s01", "s02"))
    halted, gappy = (
        vx.snapshots(FRAME.with_columns(columns)) for columns in (trading.forward_fill(), trading)
    )
    assert_frame_equal(halted.summary, gappy.summary)
    assert "halt were left out of 's01'" in halted.notes[-1]


def test_one_series_that_trades_every_day_fakes_nothing():
    frame = filled(panel(2520, 10, 0))
    frame = frame.with_columns(coin=np.random.default_rng(1).normal(size=frame.height).cumsum())
    assert abs(vx.snapshots(frame).summary["excess"].mean()) < 0.008
    assert vx.snapshots(frame, keep_stale=True).summary["coverage"].min() == 1


@pytest.mark.parametrize("series", [2, 10])
def test_names_change_nothing(series):
    frame = FRAME[:, : series + 1]
    plain, renamed = (
        vx.snapshots(f).summary.drop("hub") for f in (frame, frame.rename({"s00": "z"}))
    )
    assert_frame_equal(plain, renamed, check_exact=True)


def test_every_month_of_the_dow_has_a_result(data):
    summary = vx.snapshots(data / "markets/dow30_daily_1998_2013.csv", every="1mo").summary
    assert summary["excess"].count() == 192


def test_features_leaves_out_the_same_rows():
    frame, names = filled(FRAME[:300, :4]), ["start", "information", "chance", "excess"]
    theirs = vx.features(frame, every="1q", multiplex=True).filter(series="s00")
    assert_frame_equal(theirs.select(names), vx.snapshots(frame).summary.select(names))


def test_coverage_is_the_share_of_cells_with_a_value():
    values = FRAME.drop("time").to_numpy().copy()
    values[np.random.default_rng(2).random(values.shape) < np.linspace(0, 0.3, 2520)[:, None]] = (
        np.nan
    )
    expected = np.isfinite(values).reshape(10, -1).mean(axis=1)
    assert vx.snapshots(values, every=252).summary["coverage"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("gappy", [0, 2, 5])
def test_the_correlation_is_scipys(gappy):
    values = FRAME[:200, 1:6].to_numpy().round(1)
    values[:, :gappy][np.random.default_rng(3).random((200, gappy)) < 0.1] = np.nan
    expected = [
        np.mean(
            [spearmanr(a, b, nan_policy="omit")[0] for a, b in combinations(np.diff(half.T), 2)]
        )
        for half in np.split(values, 2)
    ]
    found = vx.snapshots(values, every=100, measures="correlation").summary["correlation"]
    assert found.to_list() == pytest.approx(expected, abs=1e-12)


def test_returns_are_steps_already():
    prices = np.exp(FRAME[:100, 1:3].to_numpy() / 100)
    study = vx.snapshots(prices, every=100, transform="log_return", measures="correlation")
    expected = spearmanr(np.diff(np.log(prices), axis=0))[0]
    assert study.summary["correlation"][0] == pytest.approx(expected)
