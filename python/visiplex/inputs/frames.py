"""Whatever a call takes as `data`, as one Polars frame."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import polars as pl

from visiplex.base.errors import InputError, first_line, listing
from visiplex.inputs.columns import value_columns
from visiplex.inputs.times import as_times
from visiplex.inputs.values import as_column, own_values, to_column
from visiplex.reader import Loaded, find_time_column, load
from visiplex.reader.names import literal, unused

SERIES = "series"


@dataclass(frozen=True)
class Source:
    """A frame, the columns that are known to be its time and its series' names, and its origin."""

    frame: pl.DataFrame
    time: str | None = None
    by: str | None = None
    name: str | None = None
    notes: tuple[str, ...] = ()
    from_array: bool = False


def is_path(data: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(data, str | os.PathLike)


def as_source(data: Any, time: Any, value: Any, axis: int) -> Source:
    """`time` is the name of a column, or the times themselves."""
    named = time if isinstance(time, str) else None
    if isinstance(data, Source):
        source = data
    elif is_path(data):
        source = from_file(data, load(data, time=named))
    elif isinstance(data, list | tuple) and data and all(map(is_path, data)):
        source = from_files({path: load(path, time=named) for path in data}, value)
    elif (found := _from_frame(data)) is not None:
        source = found
    else:
        source = Source(_from_array(data, axis), from_array=True)
    if axis and not source.from_array:
        raise InputError("axis=1 is for arrays. A frame or file holds a series in each column.")
    frame = source.frame
    if any(literal(name) != name for name in frame.columns):
        frame = frame.rename(literal)
    if time is None or named is not None:
        chosen = (
            source.time if named is None and source.time else find_time_column(frame.schema, named)
        )
    else:
        time = time.copy() if isinstance(time, np.ndarray) else time  # Polars would share it
        times, chosen = pl.Series(as_times(time)), unused("time", frame.columns)
        if len(times) != frame.height:
            hint = " Pass axis=1 if each row is a series." if len(times) == frame.width else ""
            raise InputError(f"there are {len(times):,} times for {frame.height:,} rows.{hint}")
        frame = pl.DataFrame([times.alias(chosen), *frame])
    return replace(source, frame=frame, time=chosen)


def from_file(path: str | os.PathLike[str], loaded: Loaded) -> Source:
    name = "standard input" if path == "-" else Path(path).name
    return Source(loaded.frame, loaded.time, name=name, notes=loaded.notes)


def from_files(files: Mapping[Any, Loaded], value: Any) -> Source:
    """Stack files of one series each into a long table. A series is named after its file."""
    paths = [Path(os.fsdecode(path).removesuffix(".gz")) for path in files]
    stems = [path.stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else list(map(str, paths))
    frames, used = [], []
    for name, (path, loaded) in zip(names, files.items(), strict=True):
        try:
            column, *others = value_columns(loaded.frame, {loaded.time}, value, one=True)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if others:
            raise InputError("each of several files is one series, so value= must name one column.")
        used.append(column)
        times = [pl.col(loaded.time).alias("time")] if loaded.time else []
        frames.append(loaded.frame.select(*times, pl.lit(name).alias(SERIES), value=column))
    kinds = {_time_kind(frame.schema.get("time")) for frame in frames}
    if len(kinds) > 1:
        raise InputError(f"the files must have one kind of time, not {listing(sorted(kinds))}.")
    if len({getattr(frame.schema.get("time"), "time_zone", None) for frame in frames}) > 1:
        frames = [
            frame.with_columns(pl.col("time").dt.convert_time_zone("UTC")) for frame in frames
        ]
    notes = [f"{Path(path).name}: {note}" for path, file in files.items() for note in file.notes]
    notes.append(f"The values are those of {listing(dict.fromkeys(used))}.")
    time = "time" if "time" in frames[0].columns else None
    stacked = pl.concat(frames, how="vertical_relaxed")
    return Source(stacked, time, SERIES, f"{len(files)} files", tuple(notes))


def _time_kind(dtype: pl.DataType | None) -> str:
    if dtype is None or dtype.is_numeric():
        return "none" if dtype is None else "numbers"
    return "dates with a zone" if getattr(dtype, "time_zone", None) else "dates"


def _from_frame(data: Any) -> Source | None:
    library = type(data).__module__.partition(".")[0]
    try:
        if isinstance(data, pl.DataFrame | pl.LazyFrame):
            return Source(data if isinstance(data, pl.DataFrame) else data.collect())
        if library == "pandas" and hasattr(data, "index"):
            return _from_pandas(data if data.ndim == 2 else data.to_frame(data.name or "value"))
        if (column := as_column(data)) is not None:
            return Source(column.to_frame(column.name or "value"))
        if isinstance(data, Mapping):
            return Source(pl.DataFrame({str(name): data[name] for name in data}))
        if hasattr(data, "__arrow_c_stream__"):
            return Source(pl.DataFrame(data))
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise InputError(f"the data cannot be read as a frame: {first_line(error)}") from error
    return None


def _from_pandas(frame: Any) -> Source:
    # Several header rows, as yfinance gives, are joined as they are in a file.
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    if len(set(names)) < len(names):
        raise InputError(f"columns must have distinct names, not {listing(names)}.")
    columns = [_pandas_column(name, frame.iloc[:, place]) for place, name in enumerate(names)]
    index = frame.index.to_timestamp() if hasattr(frame.index, "to_timestamp") else frame.index
    time = None
    for level in map(index.get_level_values, range(index.nlevels)):
        column = _pandas_column(unused(str(level.name or "time"), names), level)
        if column.dtype.is_temporal():
            time = column.name
        # A plain index only numbers the rows.
        if (
            column.dtype.is_temporal()
            or (column.dtype == pl.String and index.nlevels > 1)
            or (
                level.name is not None
                and find_time_column(pl.Schema({column.name: column.dtype}), None)
            )
        ):
            columns.insert(0, column)
    return Source(pl.DataFrame(columns), time)


def _pandas_column(name: str, column: Any) -> pl.Series:
    if column.dtype.kind in "mM" and not column.hasnans:
        return pl.Series(name, as_times(column))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy(copy=True))
    # Polars would need pyarrow for these.
    return pl.Series(name, column.to_numpy(dtype=object, na_value=None).tolist())


def _from_array(data: Sequence[Any], axis: int) -> pl.DataFrame:
    array = own_values(data)
    if array.ndim == 1:
        return to_column("value", array).to_frame()
    lines = array if axis else array.T
    return pl.DataFrame([to_column(str(number), line) for number, line in enumerate(lines)])
