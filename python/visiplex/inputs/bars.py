"""Resamples ticks to bars. A bar holds the last value of each series, and is named by its end."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, first_line
from visiplex.inputs.convert import with_nulls
from visiplex.inputs.order import run_starts, sorted_rows
from visiplex.inputs.rows import Rows
from visiplex.inputs.times import TICKS_A_SECOND, from_wall_clock, is_dated, ticks_of, wall_clock
from visiplex.inputs.values import is_missing
from visiplex.inputs.windows import spelled

Resample: TypeAlias = str | timedelta | float
"""The length of a bar: a duration, or a float in the units of numeric times."""

_CALENDAR = re.compile(r"\d+(y|q|mo|w|d)")
_FIXED = re.compile(r"(\d+(d|h|ms|m|s|us|ns))+")


def bar_length(resample: Resample | None) -> str | float | None:
    if resample is None or (isinstance(resample, float | np.floating) and 0 < resample < np.inf):
        return resample and float(resample)
    try:
        length = spelled("resample", resample)  # type: ignore[arg-type]
    except InputError:
        length = 0
    if isinstance(length, int) or not (_CALENDAR.fullmatch(length) or _FIXED.fullmatch(length)):
        raise InputError(
            "resample must be a duration such as '1s', '1m', '1h' or '1d', or a float in the units "
            f"of numeric times, not {resample!r}."
        )
    return length


def as_bars(rows: Rows, length: str | float) -> Rows:
    """Of ticks at one time, the last in the data counts. Bars with no tick are not made up."""
    rows = sorted_rows(rows)
    rows = replace(rows, times=bar_ends(rows.times, length))
    firsts = np.flatnonzero(run_starts(rows))
    lasts = np.append(firsts, rows.values.height)[1:] - 1
    values = pl.DataFrame([_last_values(column, firsts, lasts) for column in rows.values])
    return replace(replace(rows, values=rows.values[:, :1]).take(lasts), values=values)


def _last_values(column: pl.Series, firsts: NDArray[Any], lasts: NDArray[Any]) -> pl.Series:
    if not (missing := is_missing(column))[lasts].any():
        return column.gather(lasts)
    latest = np.maximum.accumulate(np.where(missing, -1, np.arange(len(column))))[lasts]
    return column.gather(with_nulls("", latest, latest < firsts))


def bar_ends(times: pl.Series | None, length: str | float) -> pl.Series:
    """The end of the bar of each time. It is never earlier, so a bar holds nothing from later."""
    if times is None:
        raise InputError(f"resample={length!r} needs times. Name them with time=.")
    if isinstance(length, float) != times.dtype.is_numeric() or times.dtype == pl.Time:
        wanted = "a float in their units" if times.dtype.is_numeric() else "a duration and dates"
        raise InputError(
            f"for times of type {times.dtype}, resample needs {wanted}, not {length!r}."
        )
    if isinstance(length, float):
        ticks = ticks_of(times)
        if times.dtype.is_integer() and length.is_integer():
            return pl.Series(times.name, ticks + -ticks % int(length))
        ends = np.ceil(ticks / length)
        # The quotient is rounded, so it may be one off either way.
        ends += (ends * length < ticks).astype(int) - ((ends - 1) * length >= ticks)
        return pl.Series(times.name, ends * length)
    try:
        return _dated_ends(times, length)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OverflowError) as error:
        raise InputError(
            f"resample={length!r} cannot cut these times: {first_line(error)}"
        ) from error


def _dated_ends(times: pl.Series, length: str) -> pl.Series:
    calendar = _CALENDAR.fullmatch(length)
    if times.dtype == pl.Date:
        if not calendar:
            raise InputError(f"the times are whole days, so resample={length!r} must be too.")
        # A date stands for its whole day, so a bar ends with its last date.
        return times.dt.truncate(length).dt.offset_by(length).dt.offset_by("-1d")
    unit, zone = times.dtype.time_unit, getattr(times.dtype, "time_zone", None)  # type: ignore[attr-defined]
    step = max(pl.Series([0], dtype=pl.Datetime(unit)).dt.offset_by(length).to_physical()[0], 1)
    ticks, hour = ticks_of(times), 3600 * int(TICKS_A_SECOND[unit])
    # Days, and the hours that divide them, are those of the wall clock.
    divides_day = step > hour and step % hour == 0 and 24 * hour % step == 0
    if is_dated(times) and (calendar or (zone and divides_day)):
        wall = wall_clock(pl.Series(times.name, ticks - 1).cast(times.dtype))
        return from_wall_clock(wall.dt.truncate(length).dt.offset_by(length), times.dtype)
    # In India an hour starts half an hour after it does in UTC.
    offset = 0
    if zone and len(ticks) and not hour % step:
        offset = ticks_of(wall_clock(times.head(1)))[0] - ticks[0]
    return pl.Series(times.name, ticks + -(ticks + offset) % step).cast(times.dtype)
