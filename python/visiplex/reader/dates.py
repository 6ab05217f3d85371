"""Turn a column of text, or of numbers that stand for dates, into Date or Datetime."""

import re

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.reader.clocks import at_time, minutes_east, nanoseconds_of_day
from visiplex.reader.days import ORDERS, parse_days
from visiplex.reader.numbers import without_marks
from visiplex.reader.spellings import STAMP
from visiplex.reader.table import Places
from visiplex.reader.zones import in_zone

# The microseconds in one count, and the count on 1970-01-01.
_EPOCHS = {"unix": (10**6, 0), "unix-ms": (10**3, 0), "excel": (86_400 * 10**6, 25_569)}
_ISO = r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d(:\d\d(\.\d{3}|\.\d{6})?)?(Z|\+00:00)?)?"
_ADVICE = (
    "is not a date. Correct it, or give the format with dates=. "
    "If the line is no data, mark the table with header= or footer=."
)


def parse_times(
    column: pl.Series, dates: str | None = None, *, places: Places | None = None
) -> pl.Series:
    """Read text as Date or Datetime. Missing marks give null, and other types pass through.

    `dates` is "day-first", "month-first", "year-first", a strftime format, or for counts
    "unix", "unix-ms" or "excel". Dates that could be read in two ways are an error without it.
    """
    places = places or Places()
    order = dates if dates in ORDERS else None
    if dates is not None and not order and dates not in _EPOCHS and "%" not in dates:
        raise InputError(
            f"dates= must be one of {listing([*ORDERS, *_EPOCHS])} "
            f"or a format such as '%d/%m/%Y', not {dates!r}."
        )
    is_text = isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)
    if not is_text and not (column.dtype.is_numeric() and dates and not order):
        return column
    text = column.cast(pl.String)
    if dates is None and (times := _uniform_iso(text)) is not None:
        return times
    text = without_marks(text)
    if dates in _EPOCHS:
        times = _from_epoch(text, dates)
    elif dates and not order:
        times = _from_format(text, dates)
    else:
        times = _from_spelling(text, order, places)
    places.refuse(times.is_null() & text.is_not_null(), text, _ADVICE)
    return times.alias(column.name)


def holds_dates(column: pl.Series) -> bool:
    """Whether at least half of a column of text is spelled like dates."""
    sample = without_marks(column.drop_nulls().gather_every(len(column) // 200 + 1)).drop_nulls()
    dated = sample.str.contains(STAMP) & ~sample.str.contains(r"^[0-9]+$")
    return 2 * dated.sum() >= len(sample) > 0


def compact_dates(column: pl.Series) -> pl.Series | None:
    """Read integers such as 202001, 20200131 or 202001310930, if every one is a likely date."""
    if not column.dtype.is_integer() or not column.count():
        return None
    low, high = str(column.min()), str(column.max())
    if not (len(low) == len(high) in (6, 8, 10, 12, 14) and "1800" <= low[:4] <= high[:4] < "2200"):
        return None
    text = column.cast(pl.String).str.replace(r"^(.{8})(.+)$", "$1 $2")
    times = _from_spelling(text + "01" if len(low) == 6 else text, "year-first", Places())
    return times.alias(column.name) if times.count() == column.count() else None


def dotted_months(column: pl.Series) -> pl.Series | None:
    """Read 01.2020 or 2020.01 as a month, if the whole column is spelled so."""
    if not (column.dtype == pl.String or column.dtype.is_float()) or column.n_unique() < 2:
        return None
    text = column.cast(pl.String).str.replace(r"^([0-9]{4})\.1$", "$1.10")
    month, year = "(?:0[1-9]|1[0-2])", "(?:1[6-9]|20)[0-9]{2}"
    if not text.str.contains(rf"^(?:{month}\.{year}|{year}\.{month})$").all():
        return None
    return parse_times(text.str.replace(".", "-", literal=True))


def _without_midnights(times: pl.Series) -> pl.Series:
    """Make dates of times that a spreadsheet stored with a clock that is always zero."""
    naive = isinstance(times.dtype, pl.Datetime) and times.dtype.time_zone is None
    return times.dt.date() if naive and (times.dt.time().cast(pl.Int64) == 0).all() else times


def iso_parser(name: str, example: str) -> pl.Expr | None:
    """Polars' fast parser for a column that is all spelled like one ISO 8601 example."""
    if not (match := re.fullmatch(_ISO, example)):
        return None
    between, seconds, fraction, utc = match.groups("")
    text = pl.col(name)
    # The parser would take 20-01-02 for a date in the year 20.
    text = pl.when(text.str.len_bytes() != len(example)).then(pl.lit("?")).otherwise(text)
    if not between:
        return text.str.to_date("%Y-%m-%d", cache=False)
    clock = "%H:%M" + (":%S" if seconds else "") + (f".%{len(fraction) - 1}f" if fraction else "")
    times = text.str.to_datetime(f"%Y-%m-%d{between}{clock}{utc}", time_unit="us", cache=False)
    return times.dt.replace_time_zone("UTC") if utc else times


def _uniform_iso(text: pl.Series) -> pl.Series | None:
    parser = iso_parser("text", text[0] or "") if len(text) else None
    try:
        return (
            None if parser is None else text.to_frame("text").select(parser)[:, 0].alias(text.name)
        )
    except pl.exceptions.PolarsError:
        return None


def _from_spelling(text: pl.Series, order: str | None, places: Places) -> pl.Series:
    tidy = text.str.to_lowercase().str.replace_all(r"\s+", " ")
    parts = tidy.str.extract_groups(STAMP).struct.unnest()
    days = parse_days(parts["date"].alias(text.name), order, places)
    if not parts["hour"].count():
        return days
    local, offsets = at_time(days, nanoseconds_of_day(parts)), minutes_east(parts)
    if not offsets.count():
        return local
    places.refuse(
        offsets.is_null() & local.is_not_null(), text, "has no offset from UTC, but other rows do."
    )
    return in_zone(local, offsets)


def _from_epoch(text: pl.Series, epoch: str) -> pl.Series:
    microseconds, zero = _EPOCHS[epoch]
    counts = (text.cast(pl.Float64, strict=False) - zero) * microseconds
    counts = counts.set((counts.abs() > 2.5e17).fill_null(False), None)  # past the year 9999
    if epoch == "excel":  # a fraction of a day is good to a millisecond
        return _without_midnights((counts / 1000).round().cast(pl.Int64).cast(pl.Datetime("ms")))
    return counts.round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))


def _from_format(text: pl.Series, spelling: str) -> pl.Series:
    if re.search("%[HI]", spelling) and "%M" not in spelling:  # Polars wants minutes with hours
        text, spelling = text + " 00", spelling + " %M"
    try:
        if re.search("%-?[HIklTRXcs+]", spelling):
            return text.str.to_datetime(spelling, strict=False)
        return text.str.to_date(spelling, strict=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"dates={spelling!r} is not a usable format.") from error
