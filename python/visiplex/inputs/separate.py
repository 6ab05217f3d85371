"""Series that come apart, each with its own times and type, stacked into one long table."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.inputs.convert import from_pandas, library_of
from visiplex.inputs.frames import distinct_names
from visiplex.inputs.times import parsed
from visiplex.inputs.values import check_numbers

SERIES = "series"
Separate: TypeAlias = dict[str, tuple[pl.Series | None, pl.Series]]
"""The times and the values of each series, by its name."""


def is_indexed(column: object) -> bool:
    return library_of(column) == "pandas" and hasattr(column, "index") and hasattr(column, "array")


def pandas_columns(data: Any, axis: int) -> dict[str, Any] | None:
    """The series of a dict or a list by their names, if any is a pandas column."""
    if isinstance(data, Mapping) and not axis and any(map(is_indexed, data.values())):
        return dict(zip(distinct_names(data), data.values(), strict=True))
    if not (isinstance(data, list | tuple) and data and all(map(is_indexed, data))):
        return None
    # Without dates, the items of a list are its rows unless axis says otherwise.
    if not (axis or from_pandas(data[0].index.get_level_values(0)).dtype.is_temporal()):
        return None
    names = [column.name for column in data]
    named = None not in names and len(set(names)) == len(names)
    return dict(zip(distinct_names(names if named else range(len(data))), data, strict=True))


def stacked(series: Separate) -> tuple[pl.DataFrame, dict[str, str]]:
    """A long table with a column of values for each type, and the column that holds each series."""
    columns: dict[pl.DataType, str] = {}
    homes, frames = {}, []
    for name, (_, values) in series.items():
        check_numbers(values)
        homes[name] = columns.setdefault(values.dtype, f"value{len(columns) or ''}")
        frames.append(values.to_frame(homes[name]))
    codes = np.repeat(np.arange(len(frames), dtype=np.uint32), [len(frame) for frame in frames])
    labels = pl.Series(SERIES, list(series), pl.Enum(list(series))).gather(codes)
    times = _common_times([None if t is None else parsed(t) for t, _ in series.values()])
    return pl.concat(frames, how="diagonal").hstack([labels, *times]), homes


def _common_times(given: list[pl.Series | None]) -> list[pl.Series]:
    """All the times in one column, or no column."""
    if len(kinds := set(map(_kind, given))) > 1:
        raise InputError(f"the series must have one kind of time, not {listing(sorted(kinds))}.")
    columns = [times.alias("time") for times in given if times is not None]
    if len({getattr(times.dtype, "time_zone", None) for times in columns}) > 1:
        # Midnights in several zones stand for days, and as instants they would never meet.
        days = all((times.dt.time().to_physical() == 0).all() for times in columns)
        columns = [t.dt.date() if days else t.dt.convert_time_zone("UTC") for t in columns]
    units = {getattr(times.dtype, "time_unit", None) for times in columns}
    if finest := next((unit for unit in ("ns", "us", "ms") if unit in units), None):
        # Polars would settle on the coarsest unit.
        columns = [t if t.dtype == pl.Date else t.dt.cast_time_unit(finest) for t in columns]  # type: ignore[arg-type]
    frames = [times.to_frame() for times in columns]
    return pl.concat(frames, how="vertical_relaxed").get_columns() if frames else []


def _kind(times: pl.Series | None) -> str:
    if times is None or times.dtype.is_numeric():
        return "none" if times is None else "numbers"
    if times.dtype not in (pl.Date, pl.Datetime):
        return "durations"
    return "dates with a zone" if getattr(times.dtype, "time_zone", None) else "dates"
