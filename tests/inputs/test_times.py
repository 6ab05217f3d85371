import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import visiplex as vx
from visiplex.inputs.months import NOT_MONTHLY
from visiplex.inputs.table import load_table
from visiplex.inputs.times import as_times, clock_of

STEPS = st.lists(st.sampled_from([30, 31, 30, 31, 28, 61, 15]), max_size=8)


def is_monthly(days):
    months = days.astype("M8[M]")
    spreads = [np.ptp((days - edge).astype(int)) for edge in (months, months + 1)]
    return len(set(months.tolist())) == len(days) and min(spreads) <= 4


@given(st.lists(st.tuples(st.integers(-40, 40), STEPS), min_size=1, max_size=3))
def test_whether_a_row_is_monthly_depends_on_its_past_alone(series):
    stamps = [np.cumsum([first, *steps]).astype("M8[D]") for first, steps in series]
    bounds = np.cumsum([0, *map(len, stamps)])
    clock = clock_of(as_times(np.concatenate(stamps)), starts=bounds[:-1])
    for days, (start, end) in zip(stamps, itertools.pairwise(bounds), strict=True):
        own, months = clock.rows(start, end), days.astype("M8[M]").astype(int)
        early = np.array([is_monthly(days[: row + 1]) for row in range(len(days))])
        if len(days) > 2:
            assert own.ticks.tolist() == (months if early[-1] else days.astype(int)).tolist()
            if early[2] and not early[-1]:
                assert own.months.tolist() == np.where(early, months, NOT_MONTHLY).tolist()


AUTUMN = np.datetime64("2023-11-05T00:30", "ms") + np.array([0, 30, 60, 30, 60, 90]) * 60_000


@pytest.mark.parametrize("newest_first", [False, True])
def test_the_autumn_hour_keeps_its_order(newest_first):
    frame = pl.DataFrame({"time": AUTUMN, "v": [1, 2, 3, 4, 5, 6]})
    long = frame.join(pl.DataFrame({"id": [1, 2]}), how="cross", maintain_order="left")
    frame, long = (f.reverse() if newest_first else f for f in (frame, long))
    with pytest.raises(vx.InputError, match="spacing='rows'"):
        load_table(frame)
    assert load_table(frame, spacing="rows").values["v"].to_list() == [1, 2, 3, 4, 5, 6]
    stacked = load_table(long, spacing="rows", by="id", stack=True)
    assert stacked.values["v"].to_list() == [1, 2, 3, 4, 5, 6] * 2


def test_rows_out_of_order_by_day_are_sorted():
    frame = pl.DataFrame({"time": AUTUMN + np.timedelta64(12, "h"), "v": [1, 2, 3, 4, 5, 6]})
    assert load_table(frame, spacing="rows").values["v"].to_list() == [1, 2, 4, 3, 5, 6]


def test_times_with_fractions_and_signs_are_sorted():
    table = load_table({"t": [0.5, -2.5, 0.0, -0.5, -0.0], "v": [4, 1, 3, 2, 3]})
    assert table.values["v"].to_list() == [1, 2, 3, 4]


def test_only_a_row_with_a_value_needs_a_time():
    assert load_table({"t": [1, None, 2], "v": [1, np.nan, 2]}).values.height == 2
    with pytest.raises(vx.InputError, match="needs a time, but row 1"):
        load_table({"t": [1, None, 2], "v": [1, 5, 2]})


def test_a_bar_that_ends_on_a_skipped_day_ends_as_the_next_begins():
    # Samoa had no 30 December 2011.
    start = np.datetime64("2011-12-28T12", "ms")
    times = pl.Series(start + np.arange(8) * np.timedelta64(12, "h")).dt.replace_time_zone("UTC")
    frame = pl.DataFrame({"time": times.dt.convert_time_zone("Pacific/Apia")})
    frame = frame.with_columns(a=pl.int_range(8) % 3, b=pl.int_range(8) % 5)
    ends = vx.multiplex(frame, resample="1d", min_rows=2).times
    assert ends.dt.to_string("%d %H").to_list() == ["29 00", "31 00", "01 00", "02 00"]
