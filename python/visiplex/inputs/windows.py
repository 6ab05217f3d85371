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
from visiplex.inputs.times import is_dated

Duration: TypeAlias = str | int | timedelta
"""A number of rows, or a time as Polars spells it: "1q", "1mo", "1w", "1d", "6h"."""

_CALENDAR = re.compile(r"(\d+(y|q|mo|w|d))+")
_DURATION = re.compile(r"(\d+(y|q|mo|w|d|h|ms|m|s|us|ns))+")


@dataclass(frozen=True)
class Windows:
    """The windows that hold rows. `bounds` has the first row of each, and one past its last."""

    start: pl.Series
    end: pl.Series
    bounds: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.bounds)


def spelled(option: str, duration: Duration) -> str | int:
    """A duration as a number of rows, or in Polars' spelling."""
    if isinstance(duration, np.timedelta64):
        duration = duration.astype("m8[us]").item()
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
    times: pl.Series | None, rows: int, every: Duration, period: Duration | None = None
) -> Windows:
    """Windows start `every` apart and last `period`, which by default is the same."""
    step = spelled("every", every)
    length = step if period is None else spelled("period", period)
    if isinstance(step, int) and isinstance(length, int):
        _check_count(rows // step, every)
        starts = np.arange(0, rows, step)
        bounds = np.column_stack([starts, np.minimum(starts + length, rows)])
        if times is None:
            return Windows(pl.Series(bounds[:, 0]), pl.Series(bounds[:, 1]), bounds)
        return Windows(times.gather(bounds[:, 0]), times.gather(bounds[:, 1] - 1), bounds)
    if isinstance(step, int) or isinstance(length, int):
        raise InputError(
            f"every={every!r} and period={period!r} must both be rows or both be times."
        )
    if times is None or not is_dated(times):
        raise InputError(
            f"every={every!r} needs dates, and the data has none. Name them with time=, or give a "
            "number of rows, such as every=500."
        )
    by_days = _CALENDAR.fullmatch(step) and _CALENDAR.fullmatch(length)
    if times.dtype == pl.Date and not by_days:
        raise InputError(
            f"the times are whole days, so every={every!r} and its period must be too."
        )
    try:
        start, end = _calendar(times, step, length)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"every={every!r} cannot cut these times: {first_line(error)}") from error
    bounds = np.column_stack([times.search_sorted(edge, "left") for edge in (start, end)]).astype(
        np.int64
    )
    filled = bounds[:, 1] > bounds[:, 0]
    return Windows(start.filter(filled), end.filter(filled), bounds[filled])


def stretches(bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """The bounds of windows, with those that touch or overlap made one."""
    gaps = np.flatnonzero(bounds[1:, 0] > bounds[:-1, 1])
    return np.column_stack([bounds[np.r_[0, gaps + 1], 0], bounds[np.r_[gaps, -1], 1]])


def _calendar(times: pl.Series, step: str, length: str) -> tuple[pl.Series, pl.Series]:
    if times.is_empty():
        return times, times
    zone, ends = getattr(times.dtype, "time_zone", None), times.gather([0, len(times) - 1])
    # Days are counted on the wall clock, where every midnight exists.
    on_wall = zone is not None and _CALENDAR.fullmatch(step)
    ends = ends.dt.replace_time_zone(None) if on_wall else ends
    first, last = ends.head(1).dt.truncate(step), ends.tail(1)
    earliest, second, latest = (s.to_physical()[0] for s in (first, first.dt.offset_by(step), last))
    _check_count((latest - earliest) // max(second - earliest, 1), step)
    ranged = pl.date_range if times.dtype == pl.Date else pl.datetime_range
    start = ranged(pl.lit(first).first(), pl.lit(last).first(), step, eager=True).cast(ends.dtype)
    end = start.dt.offset_by(length)
    return (_in_zone(start, zone), _in_zone(end, zone)) if on_wall else (start, end)


def _in_zone(wall: pl.Series, zone: str | None) -> pl.Series:
    """A midnight that daylight saving skips becomes the hour at which the day begins."""
    exact, later = (
        times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        for times in (wall, wall.dt.offset_by("1h"))
    )
    return exact.fill_null(later)


def _check_count(count: int, every: Duration) -> None:
    if count > WINDOWS:
        raise InputError(f"every={every!r} gives {count:,} windows, and the limit is {WINDOWS:,}.")
