"""The first stage: whatever a call takes as `data` becomes one Polars frame."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeGuard

import polars as pl

from visiplex.base.errors import InputError, first_line, listing
from visiplex.inputs import frames, grids, separate
from visiplex.inputs.columns import named_columns, value_columns
from visiplex.inputs.convert import library_of
from visiplex.inputs.sample import collect
from visiplex.inputs.times import is_text, parsed
from visiplex.inputs.values import as_column
from visiplex.reader import (
    DataFile,
    find_time_column,
    literal,
    load,
    scan,
    unused,
    with_parsed_times,
)

_HEAD_ROWS = 1000


@dataclass(frozen=True)
class Source:
    """A frame, and what its origin says about its columns.

    plain: it is an array or a grid, so no column has a role but to be a series.
    index: the levels of a pandas index, which are never values.
    homes: for series that came apart and were stacked, the column that holds each.
    doubts: for a column of a file that must not be used, the reason.
    even: the rows are evenly spaced in a model's calendar.
    """

    frame: pl.DataFrame
    time: str | None = None
    name: str | None = None
    notes: tuple[str, ...] = ()
    from_array: bool = False
    plain: bool = False
    index: tuple[str, ...] = ()
    homes: dict[str, str] | None = None
    doubts: dict[str, str] = field(default_factory=dict)
    coordinates: pl.DataFrame | None = None
    even: bool = False


def is_path(data: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(data, str | os.PathLike)


def as_source(data: Any, time: Any, value: Any, axis: int) -> Source:
    """`time` is the name of a column, or the times themselves."""
    if isinstance(data, grids.Cells) or grids.is_gridded(data):
        return _from_cells(data, time, value)
    named = time if isinstance(time, str) else None
    try:
        source = _from_pandas_columns(data, time, value, axis) or _from_any(
            data, named, value, axis
        )
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise InputError(f"the data cannot be read as a frame: {first_line(error)}") from error
    if source.homes is not None and (time is None or named is not None):
        return source
    frame, chosen = source.frame, source.time
    if not source.plain and (patterns := _renamed_patterns(frame.columns)):
        frame = frame.rename(patterns)
    if time is not None and named is None:
        times, chosen = frames.own_column("time", time), unused("time", frame.columns)
        if len(times) != frame.height:
            hint = " Pass axis=1 if each row is a series." if len(times) == frame.width else ""
            raise InputError(f"there are {len(times):,} times for {frame.height:,} rows.{hint}")
        frame = frame.hstack([times.alias(chosen)])
    elif named is not None or (chosen is None and not source.plain):
        chosen = find_time_column(frame.schema, named)
    if chosen is not None and (times := parsed(frame[chosen])).dtype != frame[chosen].dtype:
        frame = frame.with_columns(times)
    return replace(source, frame=frame, time=chosen)


def as_query(data: Any, time: str | None) -> tuple[pl.LazyFrame, Source] | None:
    """A LazyFrame or Parquet data as a query, and its outline as a source. Otherwise None."""
    if is_path(data) and (file := scan(data, time=time)) is not None:
        source = Source(_outline(file.frame), file.time, DataFile(data).name, file.notes)
        return file.frame, replace(source, doubts=file.doubts)
    if not isinstance(data, pl.LazyFrame):
        return None
    query = data.rename(_renamed_patterns(collect(data.head(0)).columns))
    time = find_time_column(schema := query.collect_schema(), time)
    if time is not None and is_text(schema[time]):
        query = with_parsed_times(query, time)
    return query, Source(_outline(query), time)


def _outline(query: pl.LazyFrame) -> pl.DataFrame:
    """The first rows of the columns of text, which say what those hold. The rest are left null."""
    schema = query.collect_schema()
    blank = (pl.lit(None, dtype).alias(n) for n, dtype in schema.items() if dtype != pl.String)
    return collect(query.head(_HEAD_ROWS).with_columns(blank))


def _renamed_patterns(names: list[str]) -> dict[str, str]:
    """New names for the columns that Polars would take for patterns, such as `*`."""
    return {name: unused(literal(name), names) for name in names if literal(name) != name}


def _from_any(data: Any, time: str | None, value: Any, axis: int) -> Source:
    if is_path(data):
        source = _from_file(data, time)
    elif isinstance(data, list | tuple) and data and all(map(is_path, data)):
        source = _from_files(list(dict.fromkeys(data)), time, value)
    elif (found := _from_frame(data)) is not None:
        source = found
    else:
        return Source(frames.from_array(data, axis), from_array=True, plain=True)
    if axis:
        raise InputError("axis=1 is for arrays. A frame or file holds a series in each column.")
    return source


def _from_cells(data: Any, time: Any, value: Any) -> Source:
    cells = data if isinstance(data, grids.Cells) else grids.open_field(data, time, value).read()
    if cells.coordinates is not None:
        grids.check_filled(cells.coordinates.height)
    source = Source(cells.frame, cells.time, cells.name, cells.notes, even=cells.even)
    return replace(source, coordinates=cells.coordinates, plain=cells.coordinates is not None)


def _from_file(path: str | os.PathLike[str], time: str | None) -> Source:
    file = load(path, time=time)
    return Source(file.frame, file.time, DataFile(path).name, file.notes, doubts=file.doubts)


def _from_files(paths: list[Any], time: str | None, value: Any) -> Source:
    """Each file is one series, and gives it its name."""
    whole = [Path(os.fsdecode(path).removesuffix(".gz")) for path in paths]
    stems = [path.stem for path in whole]
    names = stems if len(set(stems)) == len(stems) else list(map(str, whole))
    series, notes = {}, []
    for name, path in zip(frames.distinct_names(names), paths, strict=True):
        file = load(path, time=time)
        try:
            column, *others = value_columns(file.frame, {file.time}, value, one=True)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if others:
            raise InputError("each of several files is one series, so value= must name one column.")
        file.check([column])
        series[name] = (None if file.time is None else file.frame[file.time], file.frame[column])
        notes += [f"{DataFile(path).name}: {note}" for note in file.notes]
    used = listing(dict.fromkeys(values.name for _, values in series.values()))
    return _stacked(series, f"{len(paths)} files", (*notes, f"The values are those of {used}."))


def _from_frame(data: Any) -> Source | None:
    if library_of(data) == "dask" and hasattr(data, "index"):
        data = data.compute()
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return Source(data if isinstance(data, pl.DataFrame) else collect(data))
    if library_of(data) == "pandas" and hasattr(data, "index"):
        frame = frames.from_pandas(data if data.ndim == 2 else data.to_frame(data.name or "value"))
        return _with_index(frame, data.index)
    if (column := as_column(data)) is not None:
        return Source(column.to_frame(column.name or "value"))
    if isinstance(data, Mapping):
        return Source(frames.from_mapping(data))
    return Source(frames.from_arrow(data)) if hasattr(data, "__arrow_c_stream__") else None


def _with_index(frame: pl.DataFrame, index: Any) -> Source:
    levels = frames.index_columns(index, frame.columns)
    frame = frame.hstack(levels) if frame.width else pl.DataFrame(levels)
    return Source(frame, frames.index_time(levels), index=tuple(level.name for level in levels))


def _from_pandas_columns(data: Any, time: Any, value: Any, axis: int) -> Source | None:
    """A dict or list that holds pandas columns is joined on their indexes, as pandas would."""
    columns = separate.pandas_columns(data, axis)
    if columns is None:
        return None
    indexes = [column.index for column in columns.values() if separate.is_indexed(column)]
    if all(index.equals(indexes[0]) for index in indexes):
        frame = frames.from_mapping(columns)
        dated = time is None and find_time_column(frame.schema, None) is not None
        source = Source(frame) if dated else _with_index(frame, indexes[0])
        return replace(source, plain=not isinstance(data, Mapping))
    timed = time is None or (isinstance(time, str) and all(i.name == time for i in indexes))
    if len(indexes) < len(columns) or not timed or any(i.nlevels > 1 for i in indexes):
        raise InputError(
            "the pandas columns have different indexes, so their rows cannot be matched. "
            "Give each its times as its index, or join them in one frame."
        )
    series: separate.Separate = {
        name: (
            frames.own_column("time", columns[name].index),
            frames.own_column(name, columns[name]),
        )
        for name in named_columns(columns, value, "value") or columns
    }
    return _stacked(series, None, ())


def _stacked(series: separate.Separate, name: str | None, notes: tuple[str, ...]) -> Source:
    frame, homes = separate.stacked(series)
    return Source(frame, "time" if "time" in frame.columns else None, name, notes, homes=homes)
