"""Files and folders as pandas, pyarrow and Dask write them, loaded and scanned."""

import os
import pickle
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest
from polars.testing import assert_frame_equal

from visiplex.base.errors import InputError
from visiplex.reader import load, read, scan

DAYS = [date(2020, 1, 1) + timedelta(days) for days in range(2000)]
LEVELS = np.random.default_rng(0).uniform(0, 8, 2000).round(2)


def late(values, *ends):
    return [*values[:1500], *ends, *values[1500 + len(ends) :]]


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"day": DAYS, "a": late(LEVELS, -9999), "b": late(LEVELS, 999), "c": LEVELS}, {}),
        ({"day": DAYS, "a": pl.Series(late(LEVELS, 99.99, 99.99), dtype=pl.Float32)}, {}),
        ({"day": DAYS, "a": late([5] * 2000, -99)}, {}),
        ({"day": [f"{day:%d/%m/%y}" for day in DAYS], "a": LEVELS}, {"missing": LEVELS[7]}),
        ({"day": [f"{d}T00:00+0{1 + (d.month == 7)}:00" for d in DAYS], "a": LEVELS}, {}),
        ({"time": range(2000), "a": late(list(map(str, LEVELS)), "NA", "x")}, {"dates": "unix"}),
        ({"year": [d.year for d in DAYS], "doy": [f"{d:%j}" for d in DAYS], "a": LEVELS}, {}),
    ],
)
def test_each_slice_of_a_scan_is_that_of_the_loaded_file(tmp_path, columns, options):
    path = tmp_path / "series.bin"
    pl.DataFrame(columns, strict=False).write_parquet(path, row_group_size=300)
    loaded, scanned = load(path, **options), pickle.loads(pickle.dumps(scan(path, **options)))
    assert (scanned.time, scanned.doubts) == (loaded.time, loaded.doubts)
    assert scanned.notes == loaded.notes
    assert loaded.frame[loaded.time].dtype.is_temporal()
    assert "Parquet SCAN" in scanned.frame.explain()
    for start in (0, 1500):
        assert_frame_equal(scanned.frame.slice(start, 2).collect(), loaded.frame.slice(start, 2))


def test_only_parquet_is_scanned(saved):
    assert scan(saved("v\n1\n")) is None
    assert scan("no such file.parquet") is None


@pytest.mark.slow
def test_the_parts_of_dask_keep_their_order(tmp_path):
    import dask.dataframe

    parts = dask.dataframe.from_pandas(pd.DataFrame({"v": range(24)}), npartitions=12)
    parts.to_parquet(tmp_path, compute_kwargs={"scheduler": "sync"})
    assert read(tmp_path).to_dict(as_series=False) == {"v": list(range(24))}


def test_the_keys_of_pandas_are_labels(tmp_path):
    frame = pd.DataFrame({"v": [1, 2, 3], "ticker": ["0005", "^GSPC", None], "part": 3})
    frame.to_parquet(folder := tmp_path / "run=1" / "prices", partition_cols=["ticker", "part"])
    assert read(folder).sort("v").rows() == [(1, "0005", "3"), (2, "^GSPC", "3"), (3, None, "3")]


@pytest.mark.parametrize("keys", [{"year": [2020, 2020], "month": [9, 10]}, {"dt": DAYS[:2]}])
def test_the_keys_of_pyarrow_may_give_the_time(tmp_path, keys):
    table = pa.table({"v": [1, 2], **keys})
    hive = {"partitioning": list(keys), "partitioning_flavor": "hive"}
    pyarrow.dataset.write_dataset(table, tmp_path / "a", format="parquet", **hive)
    times = keys.get("dt", [date(2020, 9, 1), date(2020, 10, 1)])
    assert read(tmp_path / "a").rows() == list(zip(times, [1, 2], strict=True))


def test_parts_may_differ_in_type_but_not_in_columns(tmp_path):
    pd.DataFrame({"a": [1], "b": [2]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"b": [3.5], "a": [4]}).to_parquet(tmp_path / "2.parquet")
    assert read(tmp_path).rows() == [(1, 2), (4, 3.5)]
    pd.DataFrame({"c": [1]}).to_parquet(tmp_path / "3.parquet")
    with pytest.raises(InputError, match=r"'3\.parquet' has other columns"):
        read(tmp_path)


@pytest.mark.parametrize("zone", ["+05:30", "-03:00", "+04:15"])
@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_a_zone_that_is_an_offset(tmp_path, capfd, zone, kind):
    times, before = pd.date_range("2020", periods=2, tz=zone), dict(os.environ)
    getattr(pd.DataFrame({"at": times, "v": [1, 2]}), f"to_{kind}")(tmp_path / "a")
    found = read(tmp_path / "a")["at"].to_list()
    assert found == list(times)
    assert zone == "+04:15" or found[0].replace(tzinfo=None) == datetime(2020, 1, 1)
    assert (capfd.readouterr().err, dict(os.environ)) == ("", before)


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h"])
def test_periods_are_their_first_moments(tmp_path, frequency):
    periods = pd.period_range("1969-12-30", periods=3, freq=frequency)
    pd.DataFrame({"v": [1, 2, 3]}, index=periods).to_parquet(tmp_path / "a.parquet")
    times = read(tmp_path / "a.parquet").to_series()
    assert times.cast(pl.Datetime).to_list() == list(periods.start_time)


def test_a_folder_above_the_data_changes_no_column(tmp_path):
    (folder := tmp_path / "v=7" / "data" / "site=a").mkdir(parents=True)
    pl.DataFrame({"v": [1, 2], "*": [3, 4]}).write_parquet(folder / "a.parquet")
    assert read(folder).rows() == [(1, 3), (2, 4)]
    with pytest.raises(InputError, match="folder above"):
        read(folder.parent)
