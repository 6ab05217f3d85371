import html
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import polars as pl
import pytest

import visiplex as vx


@pytest.fixture
def words(tmp_path):
    """The text of a result's page, which must be small."""

    def read(result, **options):
        result.write_html(path := tmp_path / "page.html", **options)
        assert path.stat().st_size < 8_000_000
        body = path.read_text("utf-8").partition("<body>")[2].partition("<script>")[0]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())

    return read


def test_the_warming_record_opens_with_its_events(words, data):
    text = words(vx.extremes(data / "climate" / "GLB.Ts+dSST.csv"))
    assert "is 0.8 at 1990-03, with degree 79. The record high is 1.48 at 2023-09." in text
    assert (
        "from GLB.Ts+dSST.csv: 1,764 rows, from 1880-01 to 2026-12. 7 values are missing." in text
    )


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


def test_many_events_and_series_say_what_is_left_out(words):
    values = np.random.default_rng(0).normal(size=(700, 120))
    result = vx.extremes(values, value=list(map(str, range(120))), tail="both")
    text = words(result)
    assert "first 100 of 120 series can be chosen" in text
    assert f"first 2,000 of {len(result.events):,} events" in text


def test_a_page_claims_nothing_that_was_not_found(words):
    text = words(vx.snapshots(np.ones((100, 3)), every=50, keep_stale=True))
    assert "In no window did the 3 series share more than chance." in text
    assert "moved together most" not in text
    assert "There is no high peak" in words(vx.extremes(np.arange(50), peaks=True))


def test_a_bad_title_or_path_writes_nothing(tmp_path):
    graph = vx.graph([1, 2, 1])
    with pytest.raises(vx.InputError, match="title must be text"):
        graph.write_html(tmp_path / "page.html", title=3)
    with pytest.raises(vx.InputError, match="no folder"):
        graph.write_html(tmp_path / "absent" / "page.html")
    assert not any(tmp_path.iterdir())
