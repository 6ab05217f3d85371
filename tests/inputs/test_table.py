import numpy as np
import pandas as pd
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
    assert steps.fill_nan(None)[0] is None
    assert (vx.degrees(steps[1:], kind=kind) == vx.degrees(np.diff(CENTS), kind=kind)).all()


@pytest.mark.parametrize("kind", ["natural", "horizontal"])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_diff_keeps_them_equal_in_short_windows(kind, dtype):
    cents = 900_000 + np.random.default_rng(0).integers(-3, 4, (2000, 3)).cumsum(axis=0)
    options = {"transform": "diff", "every": 25, "kind": kind}
    found = vx.snapshots((cents / 100).astype(dtype), **options).summary
    assert found["information"].equals(vx.snapshots(cents, **options).summary["information"])


def test_steps_and_logs():
    def transformed(name):
        return (
            load_table([1, None, 4, 2], transform=name).values.to_series().fill_nan(None).to_list()
        )

    assert transformed("diff") == [None, None, 3, -2]
    assert transformed("log") == pytest.approx([0, None, np.log(4), np.log(2)])
    assert transformed("log_return") == pytest.approx([None, None, np.log(4), np.log(0.5)])
    with pytest.raises(vx.InputError, match="'value' is 0 at row 1"):
        load_table([1, 0], transform="log")


def test_anomalies_are_those_of_each_series_alone():
    months, year = np.datetime64("2000-01") + np.arange(48), np.tile(np.arange(12.0), 4)
    long = {"time": np.r_[months, months], "id": np.repeat([1, 2], 48), "v": np.r_[year, -year]}
    for stack in (False, True):
        found = load_table(long, transform="anomaly", stack=stack)
        assert np.abs(found.values.to_numpy()).max() < 1e-6
    with pytest.raises(vx.InputError, match="more than a year"):
        load_table(np.arange(12), time=months[:12], transform="anomaly")


def test_pandas_periods_are_times():
    months = pd.period_range("2021-01", periods=3, freq="M")
    for times in (months, pd.Series(months)):
        graph = vx.graph([1, 2, 3], times)
        assert (graph.spacing, str(graph.nodes["time"][1])) == ("months", "2021-02-01 00:00:00")


@pytest.mark.parametrize(("module", "maker"), [("zoneinfo", "ZoneInfo"), ("pytz", "timezone")])
def test_a_pandas_index_keeps_its_zone(module, maker):
    zone = getattr(pytest.importorskip(module), maker)("Asia/Tokyo")
    frame = pd.DataFrame({"a": [1, 2]}, pd.date_range("2021", periods=2, tz=zone))
    assert load_table(frame).times.dtype.time_zone == "Asia/Tokyo"


def test_dates_in_a_frame_of_values_are_no_series():
    with pytest.raises(vx.InputError, match="column 'time' must hold numbers"):
        vx.degrees(vx.models.warming(1, 0, seed=0).drop("spike"))


@pytest.mark.parametrize("offset", ["+09:00", "+05:30", "-05:00", "Z"])
def test_a_pandas_index_with_a_fixed_offset_keeps_its_midnights(offset):
    index = pd.to_datetime([f"2021-01-0{day}T00:00:00{offset}" for day in (1, 2)])
    times = load_table(pd.DataFrame({"a": [1, 2]}, index)).times
    assert times.dt.strftime("%d %H:%M").to_list() == ["01 00:00", "02 00:00"]
    assert times.to_list() == list(index)


def test_no_value_column_of_several_files_is_passed_over(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text("x,y\n1,2\n3,4\n")
    with pytest.raises(vx.InputError, match="value= must name one column"):
        load_table(paths, value=["x", "y"])
