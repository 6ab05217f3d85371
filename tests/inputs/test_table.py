import numpy as np
import polars as pl
import pytest

import visiplex as vx
from visiplex.inputs.table import load_table

CENTS = 10_000 + np.random.default_rng(0).integers(-3, 4, 2000).cumsum()


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        ("Open,High,Low,Close,Adj Close,Volume", ["Adj Close"]),
        ("OPEN,HIGH,LOW,CLOSE,turnover", ["CLOSE"]),
        ("Price,Open,High,Low,Vol.,Change %", ["Price"]),
        ("Erster,Hoch,Tief,Schlusskurs", ["Schlusskurs"]),
        ("close,volume", ["close"]),
        ("A Close,A Volume,B Close,B Adj Close", ["A Close", "B Adj Close"]),
        ("Close A,High A,Low A,Close B,High B,Low B", ["Close A", "Close B"]),
        ("LOW,OPEN,AAPL,PRICE", ["LOW", "OPEN", "AAPL", "PRICE"]),
        ("A close,B close", ["A close", "B close"]),
    ],
)
def test_a_price_table_gives_its_closes(names, chosen):
    assert load_table({name: [1.0, 2.0] for name in names.split(",")}).values.columns == chosen


def test_several_candidates_are_listed():
    with pytest.raises(vx.InputError, match=r"any of 'height', 'period'\. Choose with value="):
        load_table({"height": [1], "period": [2], "site": ["x"]}, one=True)


def test_spacing_by_rows_keeps_repeated_times_in_order():
    table = load_table({"time": [2, 1, 1, 1], "value": [4, 2, 1, 1]}, spacing="rows")
    assert (table.values["value"].to_list(), table.clock.spacing) == ([2, 1, 1, 4], "rows")


def test_a_long_table_with_no_times_aligns_by_position():
    table = load_table({"run": [1, 2, 1, 2, 1], "x": [5, 6, 7, 8, 9]}, by="run")
    assert table.values.to_dict(as_series=False) == {"1": [5, 7, 9], "2": [6, 8, None]}


@pytest.mark.parametrize("kind", ["natural", "horizontal"])
@pytest.mark.parametrize(
    "values",
    [
        CENTS / 100,
        CENTS / 100 + 1e9,
        (CENTS / 100).astype("f4"),
        CENTS * 1e-15,
        (CENTS - CENTS.mean()) / CENTS.std(),
        CENTS + 2**62,
    ],
    ids=["dollars", "shifted", "float32", "tiny", "z-scored", "huge"],
)
def test_diff_keeps_equal_steps_equal(values, kind):
    steps = load_table(values, transform="diff").values.to_series()
    assert steps[0] is None
    assert (vx.degrees(steps[1:], kind=kind) == vx.degrees(np.diff(CENTS), kind=kind)).all()


def test_steps_and_logs():
    def transformed(name):
        return load_table([1, None, 4, 2], transform=name).values.to_series().to_list()

    assert transformed("diff") == [None, None, 3, -2]
    assert transformed("log") == pytest.approx([0, None, np.log(4), np.log(2)])
    assert transformed("log_return") == pytest.approx([None, None, np.log(4), np.log(0.5)])
    with pytest.raises(vx.InputError, match="'value' is 0 at row 1"):
        load_table([1, 0], transform="log")


def test_anomalies_remove_the_mean_of_each_calendar_month_or_day():
    months = np.datetime64("2000-01") + np.arange(24)
    found = load_table(np.r_[np.arange(12), np.arange(12) + 2], time=months, transform="anomaly")
    assert found.values.to_series().to_list() == [-1] * 12 + [1] * 12
    days = pl.Series(np.datetime64("2001-01-01") + np.arange(730))
    found = load_table(np.r_[np.arange(365), np.arange(365) + 2], time=days, transform="anomaly")
    assert found.values.to_series().to_list() == [-1] * 365 + [1] * 365
    with pytest.raises(vx.InputError, match="more than a year"):
        load_table(np.arange(12), time=months[:12], transform="anomaly")
