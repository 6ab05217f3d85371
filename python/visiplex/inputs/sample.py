"""A stretch of a large table, by which it is judged alike in memory and on disk."""

from typing import Any

import numpy as np
import polars as pl

from visiplex.base.errors import InputError, first_line

_ROWS = 20_000
_QUANTILES = 4096


def collect(query: pl.LazyFrame) -> pl.DataFrame:
    try:
        return query.collect(engine="streaming")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise unreadable(error) from error


def unreadable(error: Exception) -> InputError:
    return InputError(f"the data cannot be read: {first_line(error)}")


def as_time(tick: Any, dtype: pl.DataType) -> pl.Expr:
    """A time from its number, since Python's datetimes would drop nanoseconds."""
    return pl.lit(tick).cast(dtype) if dtype.is_temporal() else pl.lit(tick)


def time_quantiles(frame: pl.DataFrame | pl.LazyFrame, time: str, rows: int) -> pl.Series:
    """The sorted times of a few thousand rows, drawn with no pattern that a table could share."""
    if isinstance(frame, pl.DataFrame):
        times = frame[time].gather(np.random.default_rng(0).integers(rows, size=_QUANTILES))
    else:
        drawn = pl.col("row").hash() % max(rows // _QUANTILES, 1) == 0
        query = frame.select(time=time).with_row_index("row").filter(drawn).select("time")
        times = collect(query).to_series()
    return times.drop_nulls().sort()


def sample_of(frame: pl.DataFrame | pl.LazyFrame, time: str | None, rows: int) -> pl.DataFrame:
    """All the rows of a stretch of time in the middle, in whatever order the table is stored."""
    if rows > 2 * _ROWS:
        quantiles = None if time is None else time_quantiles(frame, time, rows)
        if time is None or quantiles is None or quantiles.is_empty():
            return collect(frame.lazy().filter(pl.int_range(pl.len()) % (rows // _ROWS) == 0))
        first = len(quantiles) // 2
        last = min(first + 1 + len(quantiles) * _ROWS // rows, len(quantiles) - 1)
        ticks = quantiles.to_physical() if quantiles.dtype.is_temporal() else quantiles
        low, high = (as_time(ticks[k], quantiles.dtype) for k in (first, last))
        frame = frame.filter(pl.col(time).is_between(low, high))
    return frame if isinstance(frame, pl.DataFrame) else collect(frame)
