"""Arrays, dicts and the frames of pandas and Arrow, as Polars frames of our own."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, listing
from visiplex.inputs import convert
from visiplex.inputs.values import as_array, as_column, to_column, value_type
from visiplex.reader import find_time_column, unused

# Rows that are transposed at a time, so that they stay in the cache.
_BLOCK_VALUES = 100_000


def from_lines(names: Iterable[str], lines: NDArray[Any]) -> pl.DataFrame:
    """A frame that shares an array of series × rows."""
    return pl.DataFrame(list(map(pl.Series, names, lines)))


def from_array(data: Any, axis: int) -> pl.DataFrame:
    """One series is named "value", and several by their numbers."""
    if axis and isinstance(data, list | tuple) and _types_differ(data):
        return from_mapping(dict(enumerate(data)))
    array, mask = as_array(data)
    if array.ndim == 1:
        return convert.with_nulls("value", array.astype(value_type(array)), mask).to_frame()
    lines = _own_lines(array if axis else array.T)
    names = map(str, range(len(lines)))
    if mask is None:
        return from_lines(names, lines)
    return pl.DataFrame(list(map(convert.with_nulls, names, lines, mask if axis else mask.T)))


def _types_differ(series: Any) -> bool:
    """Whether arrays in a list would lose their types if they became one array."""
    if not (series and np.ndim(series[0]) == 1):
        return False
    return len({str(getattr(one, "dtype", None)) for one in series}) > 1


def _own_lines(lines: NDArray[Any]) -> NDArray[Any]:
    own = np.empty(lines.shape, value_type(lines))
    step = max(_BLOCK_VALUES // max(len(lines), 1), 64)
    for start in range(0, lines.shape[1], step):
        own[:, start : start + step] = lines[:, start : start + step]
    return own


def from_mapping(columns: Mapping[Any, Any]) -> pl.DataFrame:
    """Columns of any kind, joined by place."""
    names = distinct_names(columns)
    return pl.DataFrame(list(map(own_column, names, columns.values())))


def own_column(name: str, values: Any) -> pl.Series:
    """A column of any type that is safe from later changes."""
    if convert.library_of(values) == "pandas" and hasattr(values, "array"):
        return convert.from_pandas(values).alias(name)
    if (column := as_column(values)) is not None:
        return column.alias(name)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"column {name!r} must hold many values, not {values!r}.")
    if not isinstance(values, np.ndarray):
        return convert.from_objects(list(values)).alias(name)
    if values.ndim != 1:
        raise InputError(f"column {name!r} must have one dimension, not {values.ndim}.")
    if values.dtype.kind in "biuf":
        return to_column(name, values.astype(convert.own_type(values)))
    if values.dtype.kind in "mM":
        return convert.from_numpy(np.ma.filled(values, "NaT").copy()).alias(name)
    return convert.from_objects(values.tolist()).alias(name)


def from_arrow(data: Any) -> pl.DataFrame:
    if convert.library_of(data) != "pyarrow" or not hasattr(data, "columns"):
        return pl.DataFrame(data)
    return pl.DataFrame(list(map(own_column, distinct_names(data.column_names), data.columns)))


def from_pandas(frame: Any) -> pl.DataFrame:
    """The columns, without the index."""
    names, dtypes = distinct_names(frame.columns), set(frame.dtypes)
    if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "iuf":
        return from_lines(names, _own_lines(frame.to_numpy().T))
    return pl.DataFrame(list(map(own_column, names, (column for _, column in frame.items()))))


def index_columns(index: Any, taken: list[str]) -> list[pl.Series]:
    """The levels of a pandas index that may be times or labels. A plain one only numbers rows."""
    columns: list[pl.Series] = []
    for level in map(index.get_level_values, range(index.nlevels)):
        if level.name is None and index.nlevels == 1 and level.dtype.kind in "iuf":
            continue
        column = convert.from_pandas(level)
        if level.name is None and index.nlevels == 1 and not column.dtype.is_temporal():
            continue
        name = (
            ("time" if column.dtype.is_temporal() else "index")
            if level.name is None
            else level.name
        )
        columns.append(column.alias(unused(str(name), [*taken, *(c.name for c in columns)])))
    return columns


def index_time(levels: list[pl.Series]) -> str | None:
    """The level that holds dates or durations, if one does."""
    temporal = {level.name: level.dtype for level in levels if level.dtype.is_temporal()}
    return find_time_column(pl.Schema(temporal), None) or next(iter(temporal), None)


def distinct_names(given: Iterable[Any]) -> list[str]:
    # Several header rows, as yfinance gives, are joined as they are in a file.
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in given]
    if len(set(names)) < len(names):
        raise InputError(f"columns must have distinct names, not {listing(names)}.")
    return names
