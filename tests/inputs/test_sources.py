"""Frames as pandas, Arrow and Dask make them keep their times, types and gaps."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import visiplex as vx
from visiplex.inputs.table import load_table
from visiplex.inputs.times import as_times
from visiplex.inputs.values import as_values

RNG = np.random.default_rng(0)
WALK = RNG.normal(size=300).cumsum()
DAYS = pd.bdate_range("2021-01-04", periods=300)


def cells(data, **options):
    return load_table(data, **options).values.fill_nan(None).to_dict(as_series=False)


@pytest.mark.parametrize("form", ["dict", "list", "rows"])
def test_pandas_columns_are_joined_on_their_dates(form):
    whole = pd.Series(WALK, DAYS)
    columns = {"early": whole[:-7].rename("early"), "late": whole[7:].rename("late")}
    data = columns if form == "dict" else list(columns.values())
    found = vx.snapshots(data, every="1y", axis=int(form == "rows"))
    assert found.summary.equals(vx.snapshots(pd.DataFrame(columns), every="1y").summary)
    assert found.summary["excess"][0] > 1


def test_pandas_columns_with_one_index_get_its_times():
    table = load_table({"a": pd.Series([1, 2], DAYS[:2]), "b": [3, 4]})
    assert table.times.to_list() == list(DAYS[:2])
    frame = pd.DataFrame({"t": [5, 7], "a": [1, 2]})
    assert load_table(dict(frame)).times.to_list() == [5, 7]


def test_pandas_columns_with_other_indexes_are_not_joined_by_place():
    gappy = {"a": pd.Series([1, 2], [0, 1]), "b": pd.Series([3, 4], [1, 2])}
    assert cells(gappy) == {"a": [1, 2, None], "b": [None, 3, 4]}
    with pytest.raises(vx.InputError, match="different indexes"):
        load_table(gappy | {"c": [1, 2]})


@pytest.mark.parametrize("dtype", ["f8", "i4"])
def test_masks_are_missing_values(dtype):
    masked, plain = np.ma.array([1, 9, 3], dtype, mask=[0, 1, 0]), np.array([4, 5, 6], dtype)
    expected = {"0": [1, None, 3], "1": [4, 5, 6]}
    assert cells({0: masked, 1: plain}) == cells([masked, plain], axis=1) == expected
    assert cells([masked, plain.astype("f4")], axis=1) == expected
    assert cells([masked, plain])["1"] == [None, 5]


@pytest.mark.parametrize("form", [dict, pd.DataFrame, "columns", "array"])
def test_later_changes_do_not_reach_a_table(form):
    times, values = np.arange(3).astype("M8[ms]"), np.arange(3.0)
    data, time = {"time": times, "a": values}, None
    if form == "columns":
        data = {name: pd.Series(array, copy=False) for name, array in data.items()}
    elif form == "array":
        data, time = values[:, None], times
    elif form is pd.DataFrame:
        data = pd.DataFrame(data, copy=False)
    table = load_table(data, time=time)
    times[:], values[:] = times[0], 7
    assert table.values.to_series().to_list() == table.times.to_physical().to_list() == [0, 1, 2]


@pytest.mark.parametrize("dtype", ["Float32", "float32[pyarrow]", "Int64", "int32[pyarrow]"])
def test_nullable_columns_keep_their_type(dtype):
    column = pd.Series([1, None, 3], dtype=dtype)
    for given in (column, column.array):
        array, _ = as_values(given)
        assert array.dtype == column.dtype.numpy_dtype
        assert vx.degrees(given).tolist() == [1, 0, 1]
    found = load_table(pd.DataFrame({"a": column, "b": [1.0, 2, 3]})).values["a"]
    assert (found.to_list(), found[:1].to_numpy().dtype) == ([1, None, 3], array.dtype)


def test_pandas_na_among_objects_is_missing():
    assert vx.degrees(pd.Series([1, pd.NA, 3])).tolist() == [1, 0, 1]
    assert cells(pd.DataFrame({"a": [1, pd.NA, 2.5]})) == {"a": [1, None, 2.5]}


@pytest.mark.parametrize("form", ["files", "pandas"])
def test_separate_series_keep_their_types(form, tmp_path):
    steps = RNG.integers(-3, 4, 300).cumsum()
    columns = {"a": WALK.astype("f4"), "b": 17 * 10**17 + steps, "c": WALK, "d": steps}
    data = {name: pd.Series(v, DAYS)[k:] for k, (name, v) in enumerate(columns.items())}
    if form == "files":
        for name, column in data.items():
            column.rename_axis("date").to_frame("x").to_parquet(tmp_path / f"{name}.parquet")
    given = sorted(tmp_path.iterdir()) if form == "files" else data
    dtypes = [pl.Float32, pl.Int64, pl.Float64, pl.Int64]
    assert load_table(given).values.dtypes == dtypes
    stacked = load_table(given, stack=True)
    assert [part.values.dtypes[0] for part in stacked.split(1)] == dtypes
    for name, part in stacked.each():
        assert part.values["value"].to_list() == data[name].tolist()
    steps_of = dict(load_table(given, stack=True, transform="diff").each())
    assert steps_of["b"].values["value"][1:].to_list() == np.diff(data["b"]).tolist()


def test_midnights_in_several_zones_are_days():
    zones = {"a": "America/New_York", "b": "America/New_York", "c": "Europe/Berlin"}
    closes = {name: pd.Series(WALK, DAYS.tz_localize(zone)) for name, zone in zones.items()}
    assert vx.snapshots(closes, every="1y").pairs["excess"].null_count() == 0
    wide = pd.concat(closes, axis=1, sort=True)
    for joined in (wide, wide.stack().dropna().rename_axis(["time", "ticker"])):
        with pytest.raises(vx.InputError, match=r"'c' and 'a' share no times.*resample="):
            vx.snapshots(joined)


@pytest.mark.parametrize("ids", [[10, 9], ["x", "b"], pd.Categorical(["x", "b"], ["x", "b"])])
def test_an_index_level_names_the_series(ids):
    index = pd.MultiIndex.from_product([ids, DAYS[:2]], names=["who", "day"])
    frame = pd.DataFrame({"v": [1, 2, 3, 4]}, index)
    expected = {str(ids[1]): [3, 4], str(ids[0]): [1, 2]}
    assert list(cells(frame, by="who").items()) == list(expected.items())
    assert cells(frame) == expected


@pytest.mark.parametrize("unit", ["s", "100ms", "10us", "m", "25ns", "1000ps"])
@pytest.mark.parametrize("kind", ["M8", "m8"])
def test_any_unit_of_numpy(kind, unit):
    times = np.array([0, 199]).astype(f"{kind}[{unit}]")
    frames = (
        {"time": times, "a": [1, 2]},
        {"time": times.astype(times.dtype.newbyteorder()), "a": [1, 2]},
    )
    for found in (as_times(times), *(load_table(frame).times for frame in frames)):
        assert (found.to_numpy() == times).all()


@pytest.mark.parametrize("dtype", ["m8[M]", "M8[ps]"])
def test_units_that_would_be_rounded_are_refused(dtype):
    with pytest.raises(vx.InputError, match="plain numbers"):
        as_times(np.array([1, 2]).astype(dtype))


def test_arrow_times_with_an_offset():
    frame = pd.DataFrame({"time": pd.to_datetime(["2021-01-01T00:00+05:30"]), "a": [1]})
    for data in (pa.Table.from_pandas(frame), frame.convert_dtypes(dtype_backend="pyarrow")):
        times = load_table(data).times
        assert (times[0], times.dt.hour()[0]) == (frame["time"][0], 0)


def test_a_dask_frame_keeps_its_index_and_names():
    frame = pd.DataFrame({"a": WALK, "b": -WALK}, DAYS)
    table = load_table(pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=3))
    assert (table.values.columns, table.times.to_list()) == (["a", "b"], list(DAYS))


def test_only_the_columns_in_use_need_be_numbers():
    columns = {"Close": [1.5, 2.5, 3.5], "Volume": ["1.5", "2.5", "n/a"], "x": [1, "a", (2,)]}
    for data in (columns, pd.DataFrame(columns)):
        assert cells(data, value="Close") == cells(data, exclude="x") == {"Close": [1.5, 2.5, 3.5]}
        with pytest.raises(vx.InputError, match=r"'Volume' must hold numbers.*'n/a'"):
            load_table(data, value="Volume")


def test_flags_are_no_series_and_every_float_is_one():
    columns = {"flag": np.array([True, False]), "a": np.longdouble([1, 2]), "b": np.float16([3, 4])}
    assert cells(columns) == cells(pd.DataFrame(columns)) == {"a": [1, 2], "b": [3, 4]}


def test_every_column_of_an_array_is_a_series():
    table = load_table(np.arange(12).reshape(2, 6), one=True, stack=True, exclude=1)
    assert [part.values.columns for part in table.split(2)] == [["0", "2"], ["3", "4", "5"]]
