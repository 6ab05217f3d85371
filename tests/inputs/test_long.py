"""Long tables, their labels and their bars, against loops written from the definitions."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import visiplex as vx
from visiplex.inputs.bars import bar_ends
from visiplex.inputs.table import load_table

LABELS = {
    "short": pl.Series(["b", "a", "*", "^a$"]),
    "long": pl.Series(["a name that is long", "a name that is longer", "é", ""]),
    "numbers": pl.Series([10, 9, -1, 100]),
    "small": pl.Series([10, 9, 1, 100], dtype=pl.UInt8),
    "categories": pl.Series(["z", "y", "w", "x"], dtype=pl.Categorical),
    "floats": pl.Series([10.0, 9.5, -1.0, 2.0]),
}
VALUES = st.none() | st.integers(1, 9)
TICKS = st.lists(st.tuples(st.integers(0, 3), st.integers(-9, 9), VALUES), min_size=1, max_size=30)


def long_table(ticks, labels="short", dtype=pl.Float64):
    series, times, values = zip(*ticks, strict=True)
    columns = {
        "t": times,
        "who": LABELS[labels].gather(series),
        "v": pl.Series(values, dtype=dtype),
    }
    frame = pl.DataFrame(columns)
    return pl.concat([frame[:3], frame[3:]], rechunk=False)


def cells_of(table):
    """The value of each series and time that has one."""
    parts = (
        [(str(n), p.times, p.values["v"]) for n, p in table.each()]
        if table.groups is not None
        else [(column.name, table.times, column) for column in table.values]
    )
    assert all(times.is_sorted() and times.is_unique().all() for _, times, _ in parts)
    found = {(n, t): v for n, times, values in parts for t, v in zip(times, values, strict=True)}
    return {cell: value for cell, value in found.items() if value is not None and value == value}


@settings(max_examples=60)
@given(TICKS, st.sampled_from(list(LABELS)), st.sampled_from([pl.Float32, pl.Int16]), st.booleans())
def test_each_value_keeps_its_series_time_and_type(ticks, labels, dtype, stack):
    cells = {(series, time): value for series, time, value in ticks}
    frame = long_table([(s, t, cells[s, t]) for s, t, _ in ticks], labels, dtype)
    table = load_table(frame, by="who", stack=stack)
    names = LABELS[labels].to_list()
    assert cells_of(table) == {(str(names[s]), t): v for (s, t), v in cells.items() if v}
    assert set(table.values.dtypes) == {dtype}
    order = table.groups["name"] if stack else table.values.columns
    assert list(map(str, order)) == list(map(str, sorted({names[s] for s, _ in cells})))


@settings(max_examples=60)
@given(TICKS, st.sampled_from([pl.Float64, pl.Int64]), st.booleans())
def test_a_bar_holds_the_last_tick_up_to_its_end(ticks, dtype, stack):
    expected = {}
    for series, time, value in sorted(ticks, key=lambda tick: tick[1]):
        if value is not None:
            expected[LABELS["short"][series], -(-time // 4) * 4] = value
    table = load_table(long_table(ticks, dtype=dtype), by="who", resample=4.0, stack=stack)
    assert cells_of(table) == expected


@settings(max_examples=60)
@given(
    TICKS,
    st.sampled_from([pl.Float64, pl.Int64]),
    st.sampled_from(["diff", "log_return"]),
    st.booleans(),
)
def test_steps_stay_within_their_series(ticks, dtype, transform, stack):
    cells, last, expected = {(s, t): v for s, t, v in ticks}, {}, {}
    for (series, time), value in sorted(cells.items()):
        if value and series in last:
            step = value - last[series] if transform == "diff" else np.log(value / last[series])
            expected[LABELS["short"][series], time] = step
        last |= {series: value} if value else {}
    frame = long_table([(*cell, value) for cell, value in cells.items()], dtype=dtype)
    table = load_table(frame, by="who", transform=transform, stack=stack)
    assert cells_of(table) == pytest.approx(expected)


@pytest.mark.parametrize("stack", [False, True])
def test_a_repeated_time_with_another_value_is_named(stack):
    with pytest.raises(vx.InputError, match=r"time 2 is repeated for 'a'.*resample="):
        load_table(long_table([(0, 2, 1), (1, 2, 1), (1, 2, 3)]), by="who", stack=stack)


def test_names_that_polars_takes_for_patterns(walks):
    wide = walks("abcd", 200)
    names = dict(zip("abcd", ["*", "^a$", "a", "b"], strict=True))
    long = wide.unpivot(index="time").with_columns(pl.col("variable").replace(names))
    for transform in (None, "diff"):
        assert vx.snapshots(long, transform=transform).names == ("*", "^a$", "a", "b")
    assert (
        vx.multiplex(long).layer("^a$").degrees.tolist()
        == vx.degrees(wide["b"], kind="horizontal").tolist()
    )
    assert vx.extremes(long).series == ("*", "^a$", "a", "b")


def quotes(label, rows=3000):
    rng = np.random.default_rng(0)
    which = rng.integers(0, 3, rows)
    bid = (100 + rng.normal(size=(rows, 3)).cumsum(axis=0))[np.arange(rows), which]
    times = np.datetime64("2024-03-01T09:30", "ms") + rng.integers(1, 9000, rows).cumsum()
    return pl.DataFrame(
        {"time": times, label: np.array(list("ABC"))[which], "bid": bid, "ask": bid + 1}
    )


@pytest.mark.parametrize("call", [vx.snapshots, vx.extremes, vx.features])
def test_ticks_are_never_merged(call):
    with pytest.raises(vx.InputError, match=r"any of 'bid', 'ask'\. Choose with value="):
        call(quotes("ticker"))
    for frame in (quotes("what"), quotes("what").drop("time")):
        with pytest.raises(vx.InputError, match=r"pass by='what'.*pass exclude=\['what'\]"):
            call(frame, value="bid")


@pytest.mark.parametrize("rows", [300, 60_000])
def test_ticks_that_share_no_times_need_bars(rows):
    with pytest.raises(vx.InputError, match=r"share no times.*resample="):
        load_table(quotes("ticker", rows), value="bid")
    table = load_table(quotes("ticker", rows), value="bid", resample=timedelta(minutes=1))
    assert (table.values.columns, table.times[0]) == (["A", "B", "C"], datetime(2024, 3, 1, 9, 31))


def test_markets_that_trade_at_other_hours_or_in_other_years_are_read():
    hours = np.arange(2400)
    held = {"east": hours % 24 < 8, "west": hours % 24 > 14, "late": hours > 2370}
    frame = pl.DataFrame({"t": hours, **{n: np.where(h, hours, np.nan) for n, h in held.items()}})
    assert load_table(frame).values.width == 3


def test_a_flag_is_noted_and_a_renamed_ticker_is_a_question(walks):
    frame = walks("a").with_columns(
        flag=pl.Series(np.random.default_rng(0).choice(["E", "A"], 400))
    )
    assert load_table(frame).notes == (
        "The labels in 'flag' are not used. If they name series, pass by=.",
    )
    renamed = walks("a").with_columns(ticker=pl.Series(["FB"] * 300 + ["META"] * 100))
    with pytest.raises(vx.InputError, match="'ticker' may name several series"):
        load_table(renamed)
    assert load_table(renamed, exclude="ticker").layout.by is None


@pytest.mark.parametrize("zone", [None, "America/New_York", "Europe/Berlin", "Asia/Kolkata"])
@pytest.mark.parametrize("length", ["7m", "30m", "1h", "2h", "6h", "1d", "1w", "1mo"])
def test_no_bar_ends_before_its_ticks(zone, length):
    times = pl.datetime_range(datetime(2024, 3, 1), datetime(2024, 11, 9), "10m", eager=True)
    times = times if zone is None else times.dt.convert_time_zone(zone)
    ends = bar_ends(times, length)
    assert (ends >= times).all()
    assert ends.is_sorted()
    assert bar_ends(ends, length).equals(ends)
    if length != "7m":
        assert (
            (ends.dt.minute() % 30 == 0).all() if length == "30m" else (ends.dt.minute() == 0).all()
        )
    if length in ("1d", "6h"):
        assert set(ends.dt.hour()) == ({0} if length == "1d" else {0, 6, 12, 18})


def test_a_bar_of_dates_is_named_by_its_last_day(walks):
    table = load_table(walks("a"), resample="1mo")
    assert (table.times[1], table.clock.spacing) == (date(2020, 2, 29), "months")
    assert table.values["a"][1] == walks("a")["a"][59]


@pytest.mark.parametrize("resample", [5, "5", "soon", "1mo2h", "1h", 2.0, 0.0])
def test_bad_bars_are_refused(resample, walks):
    with pytest.raises(vx.InputError, match="resample"):
        load_table(walks("a"), resample=resample)
