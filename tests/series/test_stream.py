import datetime as dt

import numpy as np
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
