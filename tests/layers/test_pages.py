from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import polars as pl
import pytest

import visiplex as vx


def related(frame):
    """The same series with one common walk added."""
    common = 2 * np.random.default_rng(1).normal(size=frame.height).cumsum()
    return frame.with_columns(pl.exclude("time") + common)


def test_noise_has_no_leading_window_and_no_hub(words, walks):
    text = words(vx.snapshots(walks(rows=2000)))
    assert "together The 4 series share no more than chance would give over 22 windows" in text
    assert not any(word in text for word in ("highest", "Hub", "Its hub", "2020 Q", "Drivers"))


def test_a_crisis_stands_out(words, run, tmp_path):
    prices = vx.models.market(6, 3, bars=10, seed=0).drop("crisis")
    study = vx.snapshots(prices)
    assert "3 regimes" in study.verdict[1]
    assert "from 2001 Q3 and" in study.verdict[1]
    assert "that stands out" in study.verdict[2]
    assert " ".join(study.verdict) in words(study)
    assert repr(study).startswith(study.verdict[0])
    prices.write_parquet(tmp_path / "prices.parquet")
    for table in ("regimes", "drivers"):
        done = run("snapshots", "prices.parquet", f"--{table}")
        assert done.stderr.splitlines()[:4] == list(study.verdict)
        assert pl.read_csv(done.stdout.encode())["excess"].equals(getattr(study, table)["excess"])
    assert "Give one" in run("snapshots", "prices.parquet", "--pairs", "--drivers", status=2).stderr


def test_a_stub_cannot_lead(walks):
    frame = related(walks(rows=330))
    twins = frame.with_columns(b=pl.when(pl.int_range(pl.len()) >= 300).then("a").otherwise("b"))
    study = vx.snapshots(twins.select("time", "a", "b"), every=100)
    assert study.summary["excess"].arg_max() == 3
    assert str(study.summary["start"][3]) not in study.verdict[-1]


def test_the_dow_opens_with_its_crises(words, data):
    path = data / "markets" / "dow30_daily_1998_2013.csv"
    text = words(vx.snapshots(path))
    assert "In hindsight there are" in text
    assert "highest in 2011 Q4" in text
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
    values = related(walks()).drop("time").to_numpy().copy()
    values[100:200, 1:] = np.nan
    text = words(vx.snapshots(values, every=100))
    assert "Window rows 0–99 rows 200–299 rows 300–399 " in text
    assert "300 values are missing" in text
    assert "In 1 window, no two series share enough rows." in text


def test_windows_are_named_on_their_own_clock(words, walks):
    times = pl.col("time").cast(pl.Datetime).dt.replace_time_zone("Asia/Tokyo")
    frame = related(walks(rows=70, start=date(1650, 1, 1))).with_columns(times)
    text = words(vx.snapshots(frame, every="1mo"))
    assert "Window 1650-01 1650-02 " in text
    assert "from 1650-01-01 to 1650-03-11 (Asia/Tokyo)" in text
    text = words(vx.snapshots(frame, every="1mo", period="2mo"))
    assert "in the window that ends at 1650-03-01" in text


@pytest.mark.parametrize(("series", "windows"), [(4, 5000), (300, 25)])
def test_a_large_study_offers_some_windows(words, series, windows):
    values = np.random.default_rng(0).normal(size=(25 * windows, series))
    values[:, 1:] += values[:, :1]
    result = vx.snapshots(values, every=25)
    text, best = words(result), result.summary.sort("excess")["start"][-1]
    assert f"of the {windows:,} windows can be chosen" in text
    assert (
        f"rows {best:,}–{best + 24:,}" in text.partition("One window")[2].partition("Each node")[0]
    )
