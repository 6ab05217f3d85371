import datetime as dt
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import visiplex as vx

RANDOM = np.random.default_rng(0)
CENTS = 10_000 + RANDOM.integers(-3, 4, 1500).cumsum()
SERIES = {
    "ticks": CENTS / 100,
    "float32 ticks": (CENTS / 100).astype("f4"),
    "large integers": CENTS * 2**48 + RANDOM.integers(0, 2, 1500),
    "continuous": RANDOM.normal(size=1500).cumsum(),
    "continuous float32": RANDOM.normal(size=1500).cumsum().astype("f4"),
    "gaps": np.where(RANDOM.random(1500) < 0.3, np.nan, CENTS / 100),
}
STEPS = RANDOM.integers(1, 4, 1500).cumsum()
TIMES = {
    "none": None,
    "whole": STEPS,
    "years": 1850 + STEPS / 12,
    "days": np.datetime64("1990-01-01") + STEPS,
    "months": np.datetime64("1800-01") + STEPS,
}


def pushed(stream, values, times=None, pieces=25):
    cuts = np.sort(np.r_[1, 2, np.random.default_rng(pieces).integers(0, len(values), pieces)])
    parts = np.split(np.arange(len(values)), cuts)
    return np.concatenate(
        [stream.push(values[p], None if times is None else times[p]) for p in parts]
    )


@pytest.mark.parametrize("times", TIMES)
@pytest.mark.parametrize("series", SERIES)
@pytest.mark.parametrize("kind", ["natural", "horizontal"])
def test_any_cut_gives_the_batch_result(kind, series, times):
    values, times = SERIES[series], TIMES[times]
    expected = vx.degrees(values, times, kind=kind, direction="past")
    assert (pushed(vx.Stream(kind), values, times) == expected).all()


@pytest.mark.parametrize("series", SERIES)
def test_one_sample_at_a_time(series):
    stream = vx.Stream(penetrable=1)
    found = np.concatenate([stream.push(value) for value in SERIES[series]])
    assert (found == vx.degrees(SERIES[series], direction="past", penetrable=1)).all()
    assert len(stream) == 1500


@pytest.mark.parametrize(("times", "span"), [(None, 50), ("numbers", 80.0), ("dates", "80d")])
def test_a_span_bounds_the_memory(times, span):
    values, steps = np.tile(SERIES["ticks"], 20), np.tile(np.diff(STEPS, prepend=0), 20).cumsum()
    times = {None: None, "numbers": steps, "dates": np.datetime64("1900-01-01") + steps}[times]
    stream = vx.Stream(max_span=span)
    expected = vx.degrees(values, times, direction="past", max_span=span)
    assert (pushed(stream, values, times, pieces=200) == expected).all()
    assert stream._core.held < 6000


def test_many_series_take_blocks_or_single_rows():
    block, stream = SERIES["gaps"].reshape(500, 3), vx.Stream()
    found = [stream.push(block[:100]), *(stream.push(row)[None] for row in block[100:])]
    assert (np.concatenate(found) == vx.degrees(block, direction="past")).all()


def test_floats_may_follow_integers_and_gaps():
    values, stream = [None, 3, 1, 2.5, 2, None, 4], vx.Stream()
    assert [stream.push(value)[0] for value in values] == vx.degrees(
        values, direction="past"
    ).tolist()


def test_stamps_that_stop_being_monthly_count_in_days_again():
    dates = np.array(
        ["2021-01-01", "2021-02-01", "2021-03-01", "2021-04-01", "2021-04-20"], "M8[D]"
    )
    values, stream = np.array([0, 1, 2, 3, 3.7]), vx.Stream()
    for row in range(5):
        expected = vx.degrees(values[: row + 1], dates[: row + 1], direction="past")[-1]
        assert stream.push(values[row], dates[row]) == [expected]


@pytest.mark.parametrize(
    ("values", "times", "message"),
    [
        ([[0, 0], [0, np.inf]], [10, 11], "column 1: .*row 1 is inf"),
        ([[0, 0]], [2], "2 is not after 2"),
        ([[0, 0], [0, 0]], [11, 10], "earlier than"),
        ([[0, 0]], None, "every push has times"),
        ([[0, 0]], [dt.date(2020, 1, 1)], "times so far are numbers"),
        ([[0, 0, 0]], [10], "follows 2 series"),
        ([["a", 0]], [10], "real numbers"),
        (np.full((1, 2), 2**63, "u8"), [10], "fit int64"),
    ],
)
def test_a_rejected_push_leaves_the_stream_as_it_was(values, times, message):
    block, stream = np.array([[5, 1], [1, 2], [2, 0], [3, 7], [9, 3]]) + 2**60, vx.Stream()
    stream.push(block[:3], [0, 1, 2])
    with pytest.raises(vx.InputError, match=message):
        stream.push(values, times)
    assert len(stream) == 3
    assert (stream.push(block[3:], [3, 4]) == vx.degrees(block, direction="past")[3:]).all()


COLUMNS = {"a": SERIES["float32 ticks"], "b": CENTS[::-1] + 17 * 10**17, "c": SERIES["gaps"]}
ALONE = {name: vx.degrees(column, direction="past") for name, column in COLUMNS.items()}


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame, pa.table, dict])
def test_columns_keep_their_types_and_are_matched_by_name(frame):
    assert (list(ALONE.values()) == vx.degrees(frame(COLUMNS), direction="past").T).all()
    stream = vx.Stream()
    for rows, names in ((slice(700), "abc"), (slice(700, 1499), "bca")):
        found = stream.push(frame({name: COLUMNS[name][rows] for name in names}))
        assert ([ALONE[name][rows] for name in names] == found.T).all()
    with pytest.raises(vx.InputError, match=r"follows 'a', 'b', 'c', .* differs in 'c', 'd'"):
        stream.push(frame({name: [1.0] for name in "abd"}))
    last = stream.push({name: COLUMNS[name][-1] for name in "cab"})
    assert last.tolist() == [ALONE[name][-1] for name in "cab"]


def test_a_row_of_a_pandas_frame_is_matched_by_name():
    stream = vx.Stream()
    stream.push(pd.DataFrame({"a": [3, 1], "b": [1, 3]}))
    assert stream.push(pd.Series({"b": 2, "a": 2})).tolist() == [1, 2]


def test_a_stream_saved_in_format_1_resumes():
    # Two series with max_span="40d", after 6,000 rows of which most were dropped.
    stream = pickle.loads((Path(__file__).parent / "saved/stream-1.pickle").read_bytes())
    frame, days = saved_sample()
    expected = vx.degrees(frame, days, direction="past", max_span="40d")[6000:, ::-1]
    assert len(stream) == 6000
    assert (stream.push(frame[6000:].select("counts", "steps"), days[6000:]) == expected).all()


def saved_sample():
    rows = np.arange(6500)
    counts = rows**2 % 1009 % 7
    steps = np.diff(100 + counts.cumsum() / 100, prepend=100) * 0.37
    days = np.datetime64("2000-01-03") + rows + rows // 5 * 2
    return pl.DataFrame({"steps": steps, "counts": counts}), days


def test_a_stream_of_a_later_format_is_refused():
    with pytest.raises(vx.InputError, match="saved in format 2"):
        vx.Stream().__setstate__({"format": 2})
