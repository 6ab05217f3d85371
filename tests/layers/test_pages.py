from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import polars as pl
import pytest

import visiplex as vx


def test_the_dow_opens_with_its_crises(words, data):
    path = data / "markets" / "dow30_daily_1998_2013.csv"
    text = words(vx.snapshots(path))
    assert "most in 2011 Q4: two of them shared on average 0.547 nats" in text
    assert "Next come 2008 Q4 and 2011 Q3." in text
    missing = sum(pl.read_csv(path).null_count().row(0))
    assert f"4,025 rows, from 1998-01-02 to 2013-12-31. {missing:,} values are missing." in text
    assert "can be chosen" not in text


def test_a_long_table_names_its_column_and_transform(words, walks):
    long = walks().unpivot(index="time", variable_name="site", value_name="level")
    text = words(vx.extremes(long, transform="diff", tail="low"))
    assert "column “level” for 4 series named by “site”: 1,600 rows" in text
    assert "No value is missing. The study is of the change in each value." in text
    for study in (vx.snapshots, vx.multiplex):
        text = words(study(long, transform="diff"))
        assert "column “level” for 4 series (“a”, “b”, “c” and “d”): 400 rows" in text
        assert "No value is missing. The study is of the change in each value." in text


@pytest.mark.parametrize(
    ("period", "rows", "missing"), [(40, 400, 48), (90, 400, 48), (20, 200, 24)]
)
def test_a_missing_value_counts_once_however_the_windows_are_read(walks, period, rows, missing):
    row = pl.int_range(pl.len())
    frame = walks().with_columns(a=pl.when(row % 10 > 0).then("a"))
    frame = frame.with_columns(
        a=pl.when(row % 100 == 15).then(np.nan).otherwise("a"),
        b=pl.when(row % 100 == 5).then(np.nan).otherwise("b"),
    )
    with ThreadPoolExecutor(1) as pool:
        for data, executor in ((frame, None), (frame.lazy(), pool)):
            result = vx.snapshots(data, every=40, period=period, min_rows=10, executor=executor)
            assert (result.rows, result.missing) == (rows, missing)


def test_row_windows_and_empty_ones(words, walks):
    values = walks().drop("time").to_numpy().copy()
    values[100:200, 1:] = np.nan
    text = words(vx.snapshots(values, every=100))
    assert "Window rows 0–99 rows 200–299 rows 300–399 " in text
    assert "300 values are missing" in text
    assert "In 1 window, no two series share enough rows." in text


def test_windows_are_named_on_their_own_clock(words, walks):
    times = pl.col("time").cast(pl.Datetime).dt.replace_time_zone("Asia/Tokyo")
    frame = walks(rows=70, start=date(1650, 1, 1)).with_columns(times)
    text = words(vx.snapshots(frame, every="1mo"))
    assert "Window 1650-01 1650-02 " in text
    assert "from 1650-01-01 to 1650-03-11 (Asia/Tokyo)" in text
    text = words(vx.snapshots(frame, every="1mo", period="2mo"))
    assert "most in the window from 1650-0" in text


@pytest.mark.parametrize(("series", "windows"), [(4, 5000), (300, 25)])
def test_a_large_study_offers_some_windows(words, series, windows):
    values = np.random.default_rng(0).normal(size=(25 * windows, series))
    result = vx.snapshots(values, every=25)
    text, best = words(result), result.summary.sort("excess")["start"][-1]
    assert f"of the {windows:,} windows can be chosen" in text
    assert (
        f"rows {best:,}–{best + 24:,}" in text.partition("One window")[2].partition("Each node")[0]
    )
