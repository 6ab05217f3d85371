"""Columns of NumPy and pandas as those of Polars, with their types and their missing values."""

import importlib
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, first_line
from visiplex.base.forks import require_polars
from visiplex.reader import in_zone

# The unit of Polars that holds each unit of NumPy.
_UNITS = {"us": "us", **dict.fromkeys(("ns", "ps", "fs", "as"), "ns")}
_NOT_A_TIME = np.iinfo(np.int64).min


def library_of(data: object) -> str:
    return type(data).__module__.partition(".")[0]


def own_type(array: NDArray[Any]) -> np.dtype[Any]:
    """The nearest type to that of an array that Polars holds."""
    odd_float = array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8)
    return np.dtype("f8") if odd_float else array.dtype.newbyteorder("=")


def with_nulls(name: str, array: NDArray[Any], missing: NDArray[np.bool_] | None) -> pl.Series:
    """A column that shares the array, unless a value is missing."""
    if missing is None or not missing.any():
        return pl.Series(name, array)
    return pl.Series(name, array.copy()).scatter(np.flatnonzero(missing), None)


def from_numpy(array: NDArray[Any]) -> pl.Series:
    """An array of dates, durations or objects as a column, which may share it."""
    kind = array.dtype.kind
    if kind not in "mM":
        try:
            return pl.Series(array.tolist())
        except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError) as error:
            cause = first_line(error)
            raise InputError(f"times must all be numbers, or all be dates: {cause}") from error
    given = np.datetime_data(array.dtype)[0]
    if kind == "m" and given in ("Y", "M"):
        raise InputError(f"{array.dtype} has no fixed length. Use dates, or plain numbers.")
    unit = "D" if kind == "M" and given in ("Y", "M", "W", "D") else _UNITS.get(given, "ms")
    # NumPy's equality of types can pass over a multiple, as in M8[100ms], so compare their names.
    target = np.dtype(f"{kind}8[{unit}]")
    times = array if array.dtype.str == target.str else array.astype(target)
    ticks = times.view(np.int64)
    if unit == "ns" != given and (times != array)[ticks != _NOT_A_TIME].any():
        raise InputError(f"{array.dtype} is finer than nanoseconds. Use plain numbers.")
    # With no NaT, Polars need not make a copy.
    if kind == "M" and unit != "D" and ticks.min(initial=0) > _NOT_A_TIME:
        return pl.Series(ticks, dtype=pl.Datetime(unit))  # type: ignore[arg-type]
    return pl.Series(times)


def from_objects(items: list[Any]) -> pl.Series:
    """Items of several types become text, which is an error only in a column that is used."""
    try:
        return pl.Series(items)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        if all(isinstance(item, int | float | np.number | None) for item in items):
            return pl.Series(np.array(items, np.float64), nan_to_null=True)
        return pl.Series([None if item is None else str(item) for item in items], dtype=pl.String)


def nullable_numbers(column: Any) -> tuple[NDArray[Any], NDArray[np.bool_]] | None:
    """A copy of a pandas column such as Float32 or int64[pyarrow], and its mask."""
    dtype = getattr(column.dtype, "numpy_dtype", None)
    if dtype is None or dtype.kind not in "biuf":
        return None
    return column.to_numpy(dtype, copy=True, na_value=dtype.type(0)), np.asarray(column.isna())


def from_pandas(column: Any) -> pl.Series:
    """A copy of a column or an index. Polars' own conversion would need pyarrow for most."""
    dtype, array = column.dtype, column.array
    if (numbers := nullable_numbers(column)) is not None:
        return with_nulls("", *numbers)
    if hasattr(array, "to_timestamp"):
        return from_numpy(array.to_timestamp().to_numpy())
    if (zone := getattr(dtype, "tz", None)) is not None:
        return _zoned(array, zone)
    if hasattr(array, "codes"):
        return from_pandas(array.categories).gather(with_nulls("", array.codes, array.codes < 0))
    if dtype.kind in "biufmM" and not hasattr(dtype, "pyarrow_dtype"):
        plain = column.to_numpy()
        plain = plain.astype(own_type(plain))
        return from_numpy(plain) if dtype.kind in "mM" else pl.Series(plain)
    if getattr(dtype, "storage", None) == "pyarrow":
        return from_arrow(array.__arrow_array__())
    return from_objects(column.to_numpy(dtype=object, na_value=None).tolist())


def from_arrow(column: Any) -> pl.Series:
    """Arrow allows a zone such as +05:30, and Polars only those with names."""
    if not (getattr(column.type, "tz", None) or "").startswith(("+", "-")):
        return pl.Series(column)
    local = pl.Series(importlib.import_module("pyarrow.compute").local_timestamp(column))
    return _with_offsets(local, pl.Series(column.cast(f"timestamp[{column.type.unit}]")))


def _zoned(array: Any, zone: Any) -> pl.Series:
    require_polars()
    instants = from_numpy(array.tz_convert(None).to_numpy(copy=True))
    # zoneinfo calls the name its key, and pytz, which pandas 2 uses, its zone.
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return instants.dt.convert_time_zone(name)
    return _with_offsets(from_numpy(array.tz_localize(None).to_numpy()), instants)


def _with_offsets(local: pl.Series, instants: pl.Series) -> pl.Series:
    require_polars()
    if instants.null_count() == len(instants):
        return instants.dt.convert_time_zone("UTC")
    return in_zone(local, (local - instants).dt.total_minutes())
