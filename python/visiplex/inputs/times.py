"""Times of any type, as the rising numbers that the kernels read."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, first_line
from visiplex.inputs.values import as_column, signed
from visiplex.reader import parse_times

Spacing: TypeAlias = Literal["rows", "time", "months"]
SPACINGS = (None, "rows", "time", "months")
Times: TypeAlias = pl.Series | NDArray[Any]
"""Plain numbers stay in NumPy, which is quicker on short series and works after a fork."""

TICKS_A_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}
# The first or last trading day of a month can lie this many days from the calendar's.
_MONTH_LEEWAY = 4


@dataclass(frozen=True, slots=True)
class Clock:
    """How samples are spaced: by rows, by elapsed time or by calendar months."""

    spacing: Spacing = "rows"
    ticks: NDArray[Any] | None = None
    unit: float = 1.0  # ticks in one unit of an edge's weight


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
    if column.dtype == pl.String:
        column = parse_times(column)
    if column.has_nulls():
        raise _missing(column.is_null().to_numpy())
    if column.dtype.is_float():
        _checked(column.to_numpy())
    elif len(column) and not (column.dtype.is_numeric() or column.dtype.is_temporal()):
        raise InputError(f"times must be numbers or dates, but row 0 is {column[0]!r}.")
    return column


def from_numpy(array: NDArray[Any]) -> pl.Series:
    """An array of dates, durations or text as a column."""
    kind = array.dtype.kind
    if kind in "mM":
        unit = np.datetime_data(array.dtype)[0]
        unit = unit if unit in TICKS_A_SECOND else "D" if unit in "YMWD" and kind == "M" else "ms"
        array = array.astype(f"{kind}8[{unit}]", copy=False)
        ticks = array.view(np.int64)
        # With no NaT, which is the least integer, Polars need not make a copy.
        if kind == "M" and unit != "D" and ticks.min(initial=0) > np.iinfo(np.int64).min:
            return pl.Series(ticks, dtype=pl.Datetime(unit))  # type: ignore[arg-type]
        return pl.Series(array)
    try:
        return pl.Series(array.tolist())
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"times must all be numbers, or all be dates: {first_line(error)}"
        ) from error


def _checked(times: NDArray[Any]) -> NDArray[Any]:
    if times.dtype.kind == "f" and not np.isfinite(times).all():
        raise _missing(~np.isfinite(times))
    return times


def _missing(mask: NDArray[np.bool_]) -> InputError:
    return InputError(f"every sample needs a finite time, but row {mask.argmax()} has none.")


def is_dated(times: Times | None) -> bool:
    return isinstance(times, pl.Series) and times.dtype in (pl.Date, pl.Datetime)


def ticks_of(times: Times) -> NDArray[Any]:
    """Times as int64, or as float64 if they have fractions."""
    if isinstance(times, pl.Series) and isinstance(times.dtype, pl.Datetime):
        times = times.to_numpy().view(np.int64)  # far quicker than to_physical on a short column
    elif isinstance(times, pl.Series):
        beyond_numpy = times.dtype.is_decimal() or times.dtype == pl.Int128
        times = (times.cast(pl.Float64) if beyond_numpy else times.to_physical()).to_numpy()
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
    if spacing != "time" and is_dated(times):
        day = 1.0 if times.dtype == pl.Date else 86_400 * unit
        if (clock := _monthly(times, ticks, day, spacing == "months", starts)) is not None:
            return clock
    return Clock("time", ticks, unit)


def _monthly(
    times: pl.Series,
    ticks: NDArray[Any],
    day: float,
    forced: bool,
    starts: NDArray[np.int64] | None,
) -> Clock | None:
    """Count in months each series whose stamps keep to one place in the month."""
    firsts = np.zeros(1, np.int64) if starts is None else starts[starts < len(ticks)]
    seconds = np.minimum(firsts + 1, len(ticks) - 1)
    if not len(ticks) or not (forced or (ticks[seconds] - 23 * day >= ticks[firsts]).any()):
        return None
    months = times.dt.year().cast(pl.Int64).to_numpy() * 12 + times.dt.month().to_numpy()
    if forced:
        if (row := first_disorder(months, starts)) is not None:
            raise InputError(
                f"spacing='months' needs one row a month, but {times[row]} is a second."
            )
        return Clock("months", months)
    days = times.dt.day().to_numpy()
    spreads = [
        np.maximum.reduceat(place, firsts) - np.minimum.reduceat(place, firsts)
        for place in (days, times.dt.days_in_month().to_numpy() - days)
    ]
    same_month = np.concatenate([[False], months[1:] == months[:-1]])
    same_month[firsts] = False
    monthly = (np.minimum(*spreads) <= _MONTH_LEEWAY) & ~np.logical_or.reduceat(same_month, firsts)
    if not monthly.any():
        return None
    in_months = np.repeat(monthly, np.diff(firsts, append=len(ticks)))
    return Clock("months" if monthly.all() else "time", np.where(in_months, months, ticks))
