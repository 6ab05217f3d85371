"""Times of any type, as the rising numbers that the kernels read."""

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.base.forks import require_polars
from visiplex.inputs.convert import from_numpy
from visiplex.inputs.months import NOT_MONTHLY, may_be_monthly, month_numbers, monthly_so_far
from visiplex.inputs.values import as_column, signed
from visiplex.reader import parse_times

Spacing: TypeAlias = Literal["rows", "time", "months"]
SPACINGS = (None, "rows", "time", "months")
Times: TypeAlias = pl.Series | NDArray[Any]
"""Plain numbers stay in NumPy, which is quicker on short series and works after a fork."""

SECONDS_A_DAY = 86_400
TICKS_A_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass(frozen=True, slots=True)
class Clock:
    """How samples are spaced: by rows, by elapsed time or by calendar months.

    months: where a series starts monthly and does not stay so, the month numbers of that start,
        and `NOT_MONTHLY` in all other rows. Later dates must not change what those rows saw.
    """

    spacing: Spacing = "rows"
    ticks: NDArray[Any] | None = None
    unit: float = 1.0  # ticks in one unit of an edge's weight
    months: NDArray[np.int64] | None = None

    def ticks_for(self, direction: str) -> Any:
        """The times as the kernels read them."""
        looks_back = direction == "past" and self.months is not None
        return (self.ticks, self.months) if looks_back else self.ticks

    def rows(self, start: int, end: int) -> "Clock":
        ticks, months = (None if a is None else a[start:end] for a in (self.ticks, self.months))
        return replace(self, ticks=ticks, months=months)


ROWS = Clock()


def as_times(times: Any) -> Times:
    """Convert numbers, dates or durations. None may be missing."""
    column = as_column(times)
    if column is None:
        if np.ma.is_masked(times):
            raise _missing(np.ma.getmaskarray(times))
        array = np.asarray(times)
        if array.ndim != 1:
            raise InputError(f"times must have one dimension, not {array.ndim}.")
        if array.dtype.kind in "iuf":
            return _checked(array)
        column = from_numpy(array)
    column = parsed(column)
    if column.has_nulls():
        stamps = column.to_numpy()
        raise _missing(
            np.isnat(stamps) if stamps.dtype.kind in "mM" else column.is_null().to_numpy()
        )
    if column.dtype.is_float():
        _checked(column.to_numpy())
    elif len(column) and not (column.dtype.is_numeric() or column.dtype.is_temporal()):
        raise InputError(f"times must be numbers or dates, but row 0 is {column[0]!r}.")
    return column


def is_text(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.String | pl.Categorical | pl.Enum)


def parsed(times: pl.Series) -> pl.Series:
    """Text as dates. Other types pass through."""
    if not is_text(times.dtype):
        return times
    require_polars()
    return parse_times(times)


def _checked(times: NDArray[Any]) -> NDArray[Any]:
    if times.dtype.kind == "f" and not np.isfinite(times).all():
        raise _missing(~np.isfinite(times))
    return times


def _missing(mask: NDArray[np.bool_]) -> InputError:
    return InputError(f"every sample needs a finite time, but row {mask.argmax()} has none.")


def is_dated(times: Times | None) -> bool:
    return isinstance(times, pl.Series) and times.dtype in (pl.Date, pl.Datetime)


def wall_clock(times: pl.Series) -> pl.Series:
    return times.dt.replace_time_zone(None) if getattr(times.dtype, "time_zone", None) else times


def from_wall_clock(wall: pl.Series, like: pl.DataType) -> pl.Series:
    """Times of the wall clock in the zone of `like`.

    One that daylight saving skips is an hour later. A few zones have skipped a whole day, whose
    times become the start of the next.
    """
    if (zone := getattr(like, "time_zone", None)) is None:
        return wall

    def placed(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    times = placed(wall)
    if times.has_nulls():
        times = times.fill_null(placed(wall.dt.offset_by("1h")))
        times = times.fill_null(placed(wall.dt.truncate("1d").dt.offset_by("1d")))
    return times


def ticks_a_day(times: pl.Series) -> float:
    """For dates, durations and times of day."""
    if times.dtype == pl.Date:
        return 1.0
    return SECONDS_A_DAY * TICKS_A_SECOND[getattr(times.dtype, "time_unit", "ns")]


def ticks_of(times: Times) -> NDArray[Any]:
    """Times as int64, or as float64 if they have fractions."""
    if isinstance(times, pl.Series):
        if times.dtype.is_decimal() or times.dtype in (pl.Int128, pl.Time):
            times = times.cast(pl.Int64 if times.dtype == pl.Time else pl.Float64)
        times = times.to_numpy()
    if times.dtype.kind in "mM":
        return np.ascontiguousarray(times).view(np.int64)
    if times.dtype.kind == "u" and len(times) and times.max() >= 2**63:
        return signed(times)
    if times.dtype.kind == "f" and times.dtype.itemsize < 8:
        # The shortest decimal is what a 32-bit time stands for.
        times = pl.Series(times.astype("f4")).cast(pl.String).cast(pl.Float64).to_numpy()
    whole = times.dtype.kind != "f" or all(
        (np.abs(part) < 2.0**53).all() and (part == np.rint(part)).all()
        for part in (times[:16], times)
    )
    return np.require(times, "i8" if whole else "f8", ["C", "A"])


def sort_keys(times: pl.Series) -> NDArray[np.int64]:
    """Integers in the order of the times, and equal where they are."""
    ticks = ticks_of(times)
    if ticks.dtype.kind == "i":
        return ticks
    bits = (ticks + 0.0).view(np.int64)  # the sum turns -0.0 into 0.0
    return np.asarray(np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits))


def first_disorder(ticks: NDArray[Any], starts: NDArray[np.int64] | None = None) -> int | None:
    """The first row that is no later than the one before it, where no new series starts."""
    return _core.first_disorder(ticks, None if starts is None else np.ascontiguousarray(starts))


def clock_of(
    times: Times | None, spacing: Spacing | None = None, starts: NDArray[np.int64] | None = None
) -> Clock:
    """Check that times rise, and count them. `starts` are the first rows of stacked series."""
    if spacing == "months" and not is_dated(times):
        raise InputError("spacing='months' needs dates as times.")
    if times is None or spacing == "rows":
        return ROWS
    ticks = ticks_of(times)
    if (row := first_disorder(ticks, starts)) is not None:
        if ticks[row] == ticks[row - 1]:
            fault, cure = "repeats", "Drop or average the repeated rows."
        else:
            fault, cure = "is earlier than", "Sort the samples by time."
        raise InputError(
            f"times must rise, but row {row} ({times[row]}) {fault} row {row - 1}. {cure}"
        )
    if not isinstance(times, pl.Series):
        return Clock("time", ticks)
    unit = TICKS_A_SECOND.get(getattr(times.dtype, "time_unit", ""), 1.0)
    unit = TICKS_A_SECOND["ns"] if times.dtype == pl.Time else unit
    clock = Clock("time", ticks, unit)
    if spacing == "time" or not is_dated(times) or not len(ticks):
        return clock
    firsts = np.zeros(1, np.int64) if starts is None else starts
    if spacing == "months":
        months = month_numbers(times)
        if (row := first_disorder(months, starts)) is not None:
            raise InputError(
                f"spacing='months' needs one row a month, but {times[row]} is a second."
            )
        return Clock("months", months)
    day = int(ticks_a_day(times))
    return _by_months(clock, times, firsts) if may_be_monthly(ticks, day, firsts) else clock


def _by_months(clock: Clock, times: pl.Series, firsts: NDArray[np.int64]) -> Clock:
    """Count in months each series that is monthly to its end."""
    assert clock.ticks is not None
    months, lengths = monthly_so_far(times, firsts), np.diff(firsts, append=len(times))
    whole = np.repeat(months[firsts + lengths - 1] != NOT_MONTHLY, lengths)
    if whole.all():
        return Clock("months", months)
    early = np.where(whole, NOT_MONTHLY, months)
    # Two samples see each other however they are spaced.
    matters = (early[firsts[lengths > 2] + 2] != NOT_MONTHLY).any()
    ticks = np.where(whole, months, clock.ticks)
    return replace(clock, ticks=ticks, months=early if matters else None)
