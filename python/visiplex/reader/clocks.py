"""Add times of day to dates."""

import polars as pl

from visiplex.reader.zones import ABBREVIATIONS

_HOUR, _MINUTE, _SECOND = (
    pl.col(part).cast(pl.Int64).fill_null(0) for part in ("hour", "minute", "second")
)
_NANOSECOND = pl.col("fraction").str.pad_end(9, "0").str.head(9).cast(pl.Int64).fill_null(0)


def nanoseconds_of_day(parts: pl.DataFrame) -> pl.Series:
    """Read the groups of `spellings.CLOCK`. No clock is midnight, and a wrong one is null."""
    half = pl.col("half")
    hour = pl.when(half.is_null()).then(_HOUR).otherwise(_HOUR % 12 + 12 * (half == "pm"))
    seconds = hour * 3600 + _MINUTE * 60 + _SECOND
    valid = (_MINUTE < 60) & (_SECOND <= 60) & (seconds <= 86_400) & (half.is_null() | (_HOUR < 13))
    return parts.select(pl.when(valid).then(seconds * 10**9 + _NANOSECOND)).to_series()


def minutes_east(parts: pl.DataFrame) -> pl.Series:
    """The offset from UTC in the groups of `spellings.CLOCK`, or null where there is none."""
    digits = pl.col("offset").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64)
    written = digits.sign() * (digits.abs() // 100 * 60 + digits.abs() % 100)
    named = pl.col("zone").replace_strict(ABBREVIATIONS, default=None, return_dtype=pl.Int64) * 60
    return parts.select(pl.coalesce(written, named)).to_series()


def at_time(days: pl.Series, nanoseconds: pl.Series) -> pl.Series:
    """Join dates and times of day, in microseconds unless that would lose digits."""
    if (nanoseconds % 1000 != 0).any() and days.dt.year().is_between(1678, 2261).all():
        return days.cast(pl.Datetime("ns")) + nanoseconds.cast(pl.Duration("ns"))
    return days.cast(pl.Datetime("us")) + (nanoseconds // 1000).cast(pl.Duration("us"))
