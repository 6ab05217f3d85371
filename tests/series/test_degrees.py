import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracles
import visiplex as vx

KINDS = ["natural", "horizontal"]
CENTS = 10_000 + np.random.default_rng(0).integers(-3, 4, 3000).cumsum()
DOLLARS = CENTS / 100


def test_values_that_can_be_checked_by_hand():
    assert vx.degrees([5, 2, 4, 1, 5, 6, 4, 7, 2, 5]).tolist() == [5, 2, 5, 2, 4, 5, 2, 5, 2, 2]
    assert vx.degrees([1, 1, 2], kind="horizontal").tolist() == [1, 2, 1]
    assert vx.degrees([4, 2, 1]).tolist() == [2, 2, 2]
    assert vx.degrees([4, 2, 1], [0, 9, 10]).tolist() == [1, 2, 1]
    assert vx.degrees([100.01, 100.02, 100.03]).tolist() == [1, 2, 1]
    assert vx.degrees([1, 3, 1, 3, 1], penetrable=1).tolist() == [3, 4, 4, 4, 3]


@given(
    st.lists(st.tuples(st.none() | st.integers(-4, 4), st.integers(1, 4)), max_size=40),
    st.sampled_from(KINDS),
    st.sampled_from(["both", "past", "future"]),
    st.integers(0, 2),
)
def test_matches_the_definition(samples, kind, direction, penetrable):
    values = [value for value, _ in samples]
    times = np.cumsum([step for _, step in samples], dtype=int)
    found = vx.degrees(values, times, kind=kind, direction=direction, penetrable=penetrable)
    assert found.dtype == np.int32
    assert found.tolist() == oracles.degrees(values, times, kind, direction, penetrable)


def test_whole_cents_match_the_definition():
    assert vx.degrees(CENTS[:150]).tolist() == oracles.degrees(CENTS[:150])


UNITS = {
    "dollars": DOLLARS,
    "times 1e-15": DOLLARS * 1e-15,
    "times 1e290": DOLLARS * 1e290,
    "near the largest float": (DOLLARS - DOLLARS.mean())
    / np.abs(DOLLARS - DOLLARS.mean()).max()
    * 1.7e308,
    "subnormal": CENTS * 5e-324,
    "plus 1e9": DOLLARS + 1e9,
    "z-scored": (DOLLARS - DOLLARS.mean()) / DOLLARS.std(),
    "rebased": DOLLARS / DOLLARS[0] * 100,
    "kelvin": DOLLARS + 273.15,
    "float32": DOLLARS.astype("f4"),
    "plus 2^60": CENTS + 2**60,
    "times 2^48": CENTS * 2**48,
    "top of uint64": np.uint64(2**64 - 1) - (CENTS.max() - CENTS).astype("u8"),
    "bottom of int64": CENTS - CENTS.min() + np.iinfo("i8").min,
    "int16": CENTS.astype("i2"),
    "big-endian": DOLLARS.astype(">f8"),
    "strided": np.repeat(DOLLARS, 3)[::3],
    "backwards in memory": DOLLARS[::-1].copy()[::-1],
    "unaligned": np.frombuffer(b"\0" + DOLLARS.tobytes(), offset=1),
    "list": DOLLARS.tolist(),
    "huge Python integers": [int(cents) + 10**30 for cents in CENTS],
    "Decimal list": [Decimal(int(cents)) / 100 for cents in CENTS],
    "Decimal column": pl.Series([Decimal(int(cents)) / 100 + 10**20 for cents in CENTS]),
    "Int128 column": pl.Series([int(cents) + 2**100 for cents in CENTS], dtype=pl.Int128),
    "chunks": pl.concat([pl.Series(part) for part in np.array_split(DOLLARS, 7)], rechunk=False),
    "pandas": pd.Series(DOLLARS),
    "arrow": pa.chunked_array([DOLLARS[:5], DOLLARS[5:]]),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("units", UNITS)
def test_units_never_change_a_graph(units, kind):
    assert (vx.degrees(UNITS[units], kind=kind) == vx.degrees(CENTS, kind=kind)).all()


@pytest.mark.parametrize("values", [CENTS, DOLLARS], ids=["cents", "dollars"])
@pytest.mark.parametrize("longest_step", [1, 4])
def test_units_of_time_never_change_a_graph(values, longest_step):
    steps = np.random.default_rng(1).integers(1, longest_step + 1, len(CENTS)).cumsum()
    nanoseconds = 1_700_000_000 * 10**9 + steps * 3600 * 10**9
    zoned = pl.Series(nanoseconds).cast(pl.Datetime("ns", "Europe/Oslo"))
    for times in (
        nanoseconds,
        1850 + steps / 12,
        steps * 1e-300,
        steps.astype("f4"),
        steps.astype("m8[s]"),
        np.datetime64("1300-01-01") + steps * 80,
        np.uint64(2**63) + steps.astype("u8"),
        zoned,
        pd.DatetimeIndex(zoned.to_pandas()),
        [dt.date(1300, 1, 1) + dt.timedelta(int(step)) for step in steps],
    ):
        assert (vx.degrees(values, times) == vx.degrees(CENTS, steps)).all()


@pytest.mark.parametrize(
    "times",
    [
        np.rint(np.arange(3000) * 1e9 / 360).astype(int),
        np.rint(np.arange(3000) * 1e6 / 360).astype(int) * 1000,
        (1850 + np.arange(3000) / 12).round(3),
        (np.arange(3000) / 360).round(3),
        np.datetime64("1700-01") + np.arange(3000),
        np.datetime64("1300-01") + 3 * np.arange(3000),
        (np.datetime64("1700-02") + np.arange(3000)).astype("M8[D]") - 1,
        np.busday_offset(
            (np.datetime64("1700-01") + np.arange(3000)).astype("M8[D]"), 0, "forward"
        ),
    ],
    ids=[
        "360 Hz",
        "in µs",
        "years",
        "seconds",
        "months",
        "quarters",
        "month ends",
        "first weekdays",
    ],
)
def test_rounded_grids_and_calendar_months_are_even(times):
    assert (vx.degrees(DOLLARS, times) == vx.degrees(CENTS)).all()


def test_a_missing_row_is_not_taken_for_rounding():
    rows = np.delete(np.arange(3000), 1500)
    values = np.arange(3000.0)[rows]
    assert vx.degrees(values, rows).max() == 2
    assert vx.degrees(values, np.datetime64("1700-01") + rows).max() == 2
    assert vx.degrees(values, rows, spacing="rows").max() > 2


def test_elapsed_time_can_be_asked_for_on_monthly_stamps():
    months = np.datetime64("2001-01") + np.arange(60)
    days = months.astype("M8[D]").astype(int)
    assert vx.degrees(CENTS[:60], months, spacing="time").tolist() == oracles.degrees(
        CENTS[:60], days
    )


@pytest.mark.parametrize("day", ["2021-03-28", "2021-10-31"])
def test_daylight_saving_bends_no_line(day):
    hours = pl.Series(np.datetime64(day, "ms") + np.arange(-20, 20).astype("m8[h]"))
    assert vx.degrees(np.arange(40), hours.dt.convert_time_zone("Europe/Berlin")).max() == 2


def test_the_horizontal_graph_keeps_the_tiniest_jitter():
    assert vx.degrees([1 + 2e-16, 1, 1 + 2e-16], kind="horizontal").tolist() == [2, 2, 2]
    assert vx.degrees([0.0, -0.0, 0.0], kind="horizontal").tolist() == [1, 2, 1]
    assert vx.degrees([0.0, *[-1.0] * 20, -0.0, *[-1.0] * 20, 0.0], kind="horizontal")[0] == 2


@pytest.mark.parametrize("kind", KINDS)
def test_the_extremes_of_int64_are_exact(kind):
    low, high = -(2**63), 2**63 - 1
    values = [high, low, high - 1, 0, high - 2, low + 1, high, high - 1, high]
    assert vx.degrees(np.array(values), kind=kind).tolist() == oracles.degrees(values, kind=kind)


def test_continuous_float32_is_read_as_it_is():
    values = np.random.default_rng(2).normal(size=5000).cumsum().astype("f4")
    assert (vx.degrees(values) == vx.degrees(values.astype("f8"))).all()


@pytest.mark.parametrize("kind", KINDS)
def test_every_spelling_of_a_missing_value(kind):
    gaps = np.random.default_rng(3).random(120) < 0.3
    listed = [None if gap else int(cents) + 2**60 for cents, gap in zip(CENTS, gaps, strict=False)]
    expected = oracles.degrees(listed, kind=kind)
    for values in (
        listed,
        pl.Series(listed),
        pd.Series(listed, dtype="Int64"),
        np.where(gaps, np.nan, DOLLARS[:120]),
        np.ma.array(np.where(gaps, np.inf, DOLLARS[:120]), mask=gaps),
        np.ma.array(CENTS[:120], mask=gaps),
    ):
        assert vx.degrees(values, kind=kind).tolist() == expected


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", KINDS)
def test_each_column_is_a_series(kind, order):
    block = np.asarray(DOLLARS.reshape(30, 100), order=order).copy(order)
    block.flags.writeable = False
    expected = np.column_stack([vx.degrees(column, kind=kind) for column in block.T])
    assert (vx.degrees(block, kind=kind) == expected).all()


def test_trivial_series():
    assert vx.degrees([]).tolist() == []
    assert vx.degrees(np.zeros((0, 3))).shape == (0, 3)
    assert vx.degrees([7]).tolist() == [0]
    assert vx.degrees([np.nan, None]).tolist() == [0, 0]
    assert vx.degrees(np.zeros(50)).tolist() == [1, *[2] * 48, 1]
    assert vx.degrees(np.linspace(-1, 3, 50_000)).max() == 2


@pytest.mark.parametrize("kind", KINDS)
def test_spans_in_samples_and_in_time(kind):
    values, days = CENTS[:90], np.random.default_rng(4).integers(1, 4, 90).cumsum()
    edges = oracles.edges(values, days, kind)
    short = oracles.degrees_of([(a, b) for a, b in edges if b - a <= 4], 90)
    brief = oracles.degrees_of([(a, b) for a, b in edges if days[b] - days[a] <= 7], 90)
    dates = np.datetime64("2020-01-01") + days
    assert vx.degrees(values, days, kind=kind, max_span=4).tolist() == short
    for times, span in (
        (days, 7.0),
        (days / 10, 0.7),
        (dates, "1w"),
        (dates, dt.timedelta(hours=170)),
    ):
        assert vx.degrees(values, times, kind=kind, max_span=span).tolist() == brief


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([[1, np.inf, 2]], {}, "row 1 is inf"),
        ([[1, 2, -np.inf]], {"kind": "horizontal"}, "row 2 is -inf"),
        ([[[1, 2], [3, np.inf]]], {}, "column 1: .* row 1 is inf"),
        ([np.array([1, np.inf], "f4")], {}, "row 1 is inf"),
        ([[1, "two", 3]], {}, "row 1 is 'two'"),
        ([pl.Series(["1", "x"])], {}, "row 1 is 'x'"),
        ([np.array([1j])], {}, "real numbers"),
        ([np.array(["2020"], "M8[D]")], {}, "real numbers"),
        ([[[1, 2], [3]]], {}, "rectangular"),
        ([3.0], {}, "single float"),
        ([np.zeros((2, 2, 2))], {}, "3 dimensions"),
        ([[1, 2, 3], [0, 2, 1]], {}, r"row 2 \(1\) is earlier than row 1"),
        ([[1, 2], np.array(["2019-03-04"] * 2, "M8[D]")], {}, r"row 1 \(2019-03-04\) repeats"),
        ([[1, 2], [0, np.nan]], {}, "row 1 has none"),
        ([[1, 2], [dt.date(2020, 1, 1), None]], {}, "row 1 has none"),
        ([[1, 2, 3], [0, 1]], {}, "2 times for 3 values"),
        ([[1]], {"kind": "Natural"}, "kind must be one of 'natural', 'horizontal'"),
        ([[1]], {"direction": "left"}, "direction must be"),
        ([[1]], {"spacing": "even"}, "spacing must be"),
        ([[1]], {"penetrable": -1}, "penetrable must be"),
        ([[1]], {"penetrable": 0.5}, "penetrable must be"),
        ([[1]], {"max_span": 0}, "max_span must be"),
        ([[1]], {"max_span": "3d"}, "needs times"),
        ([[1], [0]], {"max_span": "3d"}, "units of the times"),
        ([np.broadcast_to(0.0, 3 * 10**9)], {}, "may have 2,000,000,000 samples"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, message):
    with pytest.raises(vx.InputError, match=message):
        vx.degrees(*arguments, **options)


@pytest.mark.parametrize("step", [1, 0.1])
def test_long_series_of_two_levels(step):
    # Its highs are collinear without end, so a loose bound would take minutes.
    high = np.random.default_rng(0).normal(size=2_000_000) > 1
    found = vx.degrees(high * step)
    assert (found[1:100] == oracles.degrees(high[:140].astype(int))[1:100]).all()
    assert found.max() < 200


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("length", [0, 1, 100, 512, 513])
def test_a_short_array_gives_what_its_list_does(length, kind):
    values = np.where(np.arange(length) % 9 == 4, np.nan, DOLLARS[:length])
    for direction in ("both", "past", "future"):
        found = vx.degrees(values, kind=kind, direction=direction)
        assert found.dtype == np.int32
        assert found.tolist() == vx.degrees(list(values), kind=kind, direction=direction).tolist()
