"""Cuts sorted rows into windows: of the calendar, or of so many rows."""

import numbers
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, check_count, first_line
from visiplex.base.limits import WINDOWS
from visiplex.inputs.schedule import Schedule, shifted
from visiplex.inputs.times import from_wall_clock, is_dated, ticks_of, wall_clock

Duration: TypeAlias = str | int | timedelta
"""A number of rows, or a time as Polars spells it: "1q", "1mo", "1w", "1d", "6h"."""

_CALENDAR = re.compile(r"(\d+(y|q|mo|w|d))+")
_DURATION = re.compile(r"(\d+(y|q|mo|w|d|h|ms|m|s|us|ns))+")
_NUMPY_UNITS = {"Y": "y", "M": "mo", "ns": "ns"}  # those that no timedelta can hold

_Rows: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Windows:
    """The windows that hold rows.

    bounds: the first row of each, and one past its last.
    complete: whether the data spans it. group: the stacked series that it belongs to.
    """

    start: pl.Series
    end: pl.Series
    bounds: _Rows
    complete: NDArray[np.bool_]
    group: _Rows

    def __len__(self) -> int:
        return len(self.bounds)


def spelled(option: str, duration: Duration) -> str | int:
    """A duration as a number of rows, or in Polars' spelling."""
    if isinstance(duration, np.timedelta64):
        unit, multiple = np.datetime_data(duration.dtype)
        duration = (
            f"{int(duration.astype(np.int64)) * multiple}{_NUMPY_UNITS[unit]}"
            if unit in _NUMPY_UNITS
            else duration.astype("m8[us]").item()
        )
    if isinstance(duration, timedelta) and duration > timedelta(0):
        microseconds = duration // timedelta(microseconds=1)
        return f"{duration.days}d" if duration == timedelta(duration.days) else f"{microseconds}us"
    if isinstance(duration, numbers.Integral):
        return check_count(option, duration, 1)
    if isinstance(duration, str) and re.fullmatch(r"\d+i?", duration):
        return check_count(option, int(duration.removesuffix("i")), 1)
    if isinstance(duration, str) and _DURATION.fullmatch(duration) and re.search("[1-9]", duration):
        return duration
    raise InputError(
        f"{option} must be a number of rows, or a duration such as '1q', '1mo', '1w', '1d' or "
        f"'6h', not {duration!r}."
    )


def windows_of(
    times: pl.Series | None,
    rows: int,
    every: Duration,
    period: Duration | None = None,
    groups: _Rows | None = None,
) -> Windows:
    """One window for each step of `every`.

    period: makes them trail. Each then lasts this long and ends with its step, and a step that
        the data does not finish has none.
    groups: the first row of each stacked series, and one past its last. Each is cut by itself.
    """
    step = spelled("every", every)
    length = None if period is None else spelled("period", period)
    groups = np.array([[0, rows]]) if groups is None else groups
    if isinstance(step, int) and not isinstance(length, str):
        return _of_rows(times, groups, step, length)
    if isinstance(step, int) or isinstance(length, int):
        raise InputError(
            f"every={every!r} and period={period!r} must both be rows or both be times."
        )
    if times is not None and isinstance(times.dtype, pl.Duration):
        if re.search("y|q|mo", step + (length or "")):
            raise InputError(f"the times are durations, which have no months for every={every!r}.")
        as_dates = times.to_physical().cast(pl.Datetime(times.dtype.time_unit))
        found = _of_calendar(as_dates, groups, step, length)
        start, end = (edge.to_physical().cast(times.dtype) for edge in (found.start, found.end))
        return Windows(start, end, found.bounds, found.complete, found.group)
    if times is None or not is_dated(times):
        raise _no_dates(times, every)
    if times.dtype == pl.Date and not _CALENDAR.fullmatch(step + (length or "")):
        raise InputError(
            f"the times are whole days, so every={every!r} and its period must be too."
        )
    try:
        return _of_calendar(times, groups, step, length)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"every={every!r} cannot cut these times: {first_line(error)}") from error


def stretches(bounds: _Rows) -> _Rows:
    """The bounds of windows, with those that touch or overlap made one."""
    gaps = np.flatnonzero(bounds[1:, 0] > bounds[:-1, 1])
    return np.column_stack([bounds[np.r_[0, gaps + 1], 0], bounds[np.r_[gaps, -1], 1]])


def _of_rows(times: pl.Series | None, groups: _Rows, step: int, length: int | None) -> Windows:
    # Any longer step or length gives the same windows, and could overflow.
    most = int(groups.max(initial=0)) + 1
    step, length, sizes = min(step, most), length and min(length, most), np.diff(groups).ravel()
    group, number = _numbered(sizes // step if length else -(-sizes // step), step)
    first, ends = groups[group, 0], (number + 1) * step
    starts = ends - (length or step)
    local = np.column_stack([np.maximum(starts, 0), np.minimum(ends, sizes[group])])
    bounds, complete = local + first[:, None], (starts >= 0) & (ends <= sizes[group])
    if times is None:
        return Windows(pl.Series(local[:, 0]), pl.Series(local[:, 1]), bounds, complete, group)
    start, end = times.gather(bounds[:, 0]), times.gather(bounds[:, 1] - 1)
    return Windows(start, end, bounds, complete, group)


def _of_calendar(times: pl.Series, groups: _Rows, step: str, length: str | None) -> Windows:
    filled = np.flatnonzero(groups[:, 1] > groups[:, 0])
    if not len(filled):
        return Windows(times[:0], times[:0], groups[:0], np.zeros(0, bool), filled)
    schedule = Schedule(times, groups[filled])
    edges, on_wall = _edges(pl.concat([schedule.first, schedule.last]).sort(), step)
    first, last = (
        np.searchsorted(ticks_of(edges), ticks_of(moment), "right") - 1
        for moment in (schedule.first, schedule.last)
    )
    before, after = schedule.neighbours()
    if length is not None:
        last -= ticks_of(edges)[last + 1] > after
    group, number = _numbered(last - first + 1, step)
    start, end = edges.gather(first[group] + number), edges.gather(first[group] + number + 1)
    if length is not None:
        wall = on_wall or bool(_CALENDAR.fullmatch(length))
        start = shifted(end, f"-{length}") if wall else end.dt.offset_by(f"-{length}")
    bounds = np.column_stack([schedule.row_at(ticks_of(edge), group) for edge in (start, end)])
    complete = (before[group] < ticks_of(start)) & (ticks_of(end) <= after[group])
    kept = bounds[:, 1] > bounds[:, 0]
    return Windows(
        start.filter(kept), end.filter(kept), bounds[kept], complete[kept], filled[group[kept]]
    )


def _edges(times: pl.Series, step: str) -> tuple[pl.Series, bool]:
    """The steps from before the first time to after the last, and if they follow the wall clock."""
    ends = times.gather([0, -1])
    origin = wall_clock(ends.head(1)).dt.truncate(step)
    stride = origin.dt.offset_by(step) - origin
    # Longer steps keep their hours of the day when the clocks change. Shorter ones keep their size.
    on_wall = bool(stride[0] > timedelta(hours=1))
    ends = wall_clock(ends) if on_wall else ends
    first = ends.head(1).dt.truncate(step)
    # Two steps more, as the hour that a clock repeats may end with the wall clock behind.
    last = ends.tail(1).dt.offset_by(step).dt.offset_by(step)
    earliest, second, latest = (
        int(ticks_of(s)[0]) for s in (first, first.dt.offset_by(step), last)
    )
    _check_count((latest - earliest) // max(second - earliest, 1) - 2, step)
    ranged = pl.date_range if times.dtype == pl.Date else pl.datetime_range
    edges = ranged(pl.lit(first).first(), pl.lit(last).first(), step, eager=True).cast(ends.dtype)
    return from_wall_clock(edges, times.dtype) if on_wall else edges, on_wall


def _numbered(counts: _Rows, every: Duration) -> tuple[_Rows, _Rows]:
    """For groups with so many windows: the group of each window, and its number within it."""
    _check_count(int(counts.sum()), every)
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def _no_dates(times: pl.Series | None, every: Duration) -> InputError:
    rows = "give a number of rows, such as every=500."
    if times is None:
        return InputError(
            f"every={every!r} needs dates, and the data has none. Name them with time=, or {rows}"
        )
    return InputError(
        f"every={every!r} needs times with a unit, and these are plain numbers. If they are "
        "seconds, make them durations, as (seconds * 1e6).round().astype('m8[us]') does, or read "
        f"a file with dates='unix'. Or {rows}"
    )


def _check_count(count: int, every: Duration) -> None:
    if count > WINDOWS:
        raise InputError(f"every={every!r} gives {count:,} windows, and the limit is {WINDOWS:,}.")
