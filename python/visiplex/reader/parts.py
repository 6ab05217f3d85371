"""Join a time that is spread over several columns."""

import polars as pl

from visiplex.reader.clocks import at_time, nanoseconds_of_day
from visiplex.reader.days import from_parts, month_number, with_century
from visiplex.reader.names import (
    CLOCK_NAMES,
    YEAR_NAMES,
    dated_columns,
    is_time_name,
    is_unnamed,
    matching,
    plain,
    unused,
)
from visiplex.reader.spellings import CLOCK, TIME_OF_DAY
from visiplex.reader.table import Places, Table

_CALENDAR = {
    "year": YEAR_NAMES,
    "month": {"month", "mon", "mo", "mm", "mn", "monat", "mois", "mes", "mese"},
    "day": {"day", "dd", "dy", "da", "tag", "jour", "día", "dia", "giorno"},
    "ordinal": {"doy", "dayofyear", "yday", "jday", "julianday"},
    "quarter": {"quarter", "qtr", "quartal"},
    "week": {"week", "wk", "woche"},
}
# Each part of a clock: its names, its seconds and its greatest value.
_CLOCK = (
    ({"hour", "hr", "hh", "stunde", "heure", "hora"}, 3600, 24),
    ({"minute", "min", "mm", "mn", "mi"}, 60, 59),
    ({"second", "sec", "ss"}, 1, 60),
)
_NO_CLOCK = "is not a time of day. Correct it, or choose another column with time=."


def join_parts(table: Table, time: str | None) -> str | None:
    """Replace the parts of a time by one column. Return the name of the time, if it is known."""
    frame = table.frame
    chosen = matching(frame.columns, time) if time else []
    dated = dated_columns(frame.schema)
    dated = [name for name in dated if name in chosen] or dated
    if len(dated) > 1 or (dated and frame.schema[dated[0]] != pl.Date):
        return time
    calendar = {} if dated else _calendar_columns(frame)
    if not (used := dated or list(calendar.values())):
        return time
    times = frame[dated[0]] if dated else _days(frame, calendar, table.places)
    daily = bool(dated) or "day" in calendar or "ordinal" in calendar
    clock = _clock_columns(frame.drop(used), times, bool(dated)) if daily else []
    if chosen and not set(chosen) & {*used, *clock}:
        return time
    if clock:
        times = at_time(times, _nanoseconds(frame.select(clock), table.places))
    rest = frame.drop(*used, *clock)
    name = (
        dated[0] if dated and not (clock and is_unnamed(dated[0])) else unused("time", rest.columns)
    )
    table.frame = rest.insert_column(0, times.alias(name))
    return name if chosen else time


def _calendar_columns(frame: pl.DataFrame) -> dict[str, str]:
    """The columns that together give a date, by the part that each holds."""
    found = {
        part: named[0]
        for part, names in _CALENDAR.items()
        if (named := [name for name in frame.columns if plain(name) in names])
    }
    if "day" in found and frame.schema[found["day"]] == pl.String:  # the day of the week
        del found["day"]
    if "day" in found and "month" not in found and "week" not in found:
        found.setdefault("ordinal", found["day"])
    for rest in (["month", "day"], ["ordinal"], ["week"], ["month"], ["quarter"]):
        if all(part in found for part in ("year", *rest)):
            return {part: found[part] for part in ("year", *rest)}
    return {}


def _days(frame: pl.DataFrame, calendar: dict[str, str], places: Places) -> pl.Series:
    text = {
        part: pl.col(name).cast(pl.String).str.replace(r"^[QqMW]([0-9])|\.0$", "$1")
        for part, name in calendar.items()
    }
    number = {part: digits.cast(pl.Int32, strict=False) for part, digits in text.items()}
    years = frame.select(number["year"]).to_series()
    if years.is_between(0, 99).all() and plain(calendar["year"]) == "yy":
        years = with_century(years, years.is_not_null())
    year, one = pl.lit(years), pl.lit(1)
    if "ordinal" in calendar:
        days = pl.format("{}-{}", year, number["ordinal"]).str.to_date("%Y-%j", strict=False)
    elif "week" in calendar:
        days = pl.format("{}-{}-1", year, number["week"]).str.to_date("%G-%V-%u", strict=False)
    else:
        month = month_number(text["month"]) if "month" in text else number["quarter"] * 3 - 2
        days = from_parts(year, month, number.get("day", one))
    dates = frame.select(days).to_series()
    if dates.has_nulls():
        written = frame.select(pl.concat_str(calendar.values(), separator="-", ignore_nulls=True))
        name = "-".join(calendar.values())
        complaint = "is not a date. Correct it, or choose another column with time=."
        places.refuse(dates.is_null(), written.to_series().alias(name), complaint)
    return dates


def _clock_columns(frame: pl.DataFrame, days: pl.Series, whole_dates: bool) -> list[str]:
    """The columns that give the time of day: one clock, or an hour and what follows it."""
    for name in frame.columns:
        named_so = is_time_name(name) or is_unnamed(name) or plain(name) in _CLOCK[0][0]
        if named_so and holds_clocks(frame[name]):
            return [name]
    numeric = [name for name, dtype in frame.schema.items() if dtype.is_numeric()]
    hours = [name for name in numeric if plain(name) in _CLOCK[0][0]]
    packed = [name for name in numeric if plain(name) in CLOCK_NAMES]
    # Beside dates that never repeat, a number called hour or time may be a measurement.
    if not (hours or packed) or (days.n_unique() == len(days) and (whole_dates or not hours)):
        return []
    if not hours:
        return packed[:1] if frame.schema[packed[0]].is_integer() else []
    found: list[str] = []
    for name, (names, _, _) in zip(numeric[numeric.index(hours[0]) :], _CLOCK, strict=False):
        if plain(name) not in names:
            break
        found.append(name)
    return found


def holds_clocks(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype == pl.Time
    return 2 * column.str.contains(TIME_OF_DAY).sum() >= column.count() > 0


def read_clocks(column: pl.Series, places: Places) -> pl.Series:
    """Nanoseconds since midnight, from 9:30 or 093000."""
    if column.dtype == pl.Time:
        return column.cast(pl.Int64)
    text = column.cast(pl.String).str.to_lowercase()
    if column.dtype.is_integer():
        text = text.str.zfill(6 if (column > 2400).any() else 4 if (column > 24).any() else 2)
    parts = text.str.extract_groups(f"^{CLOCK}$").struct.unnest()
    nanoseconds = nanoseconds_of_day(parts)
    places.refuse(nanoseconds.is_null() | parts["hour"].is_null(), column, _NO_CLOCK)
    return nanoseconds


def _nanoseconds(clock: pl.DataFrame, places: Places) -> pl.Series:
    first = clock.to_series()
    if clock.width == 1 and not first.dtype.is_float():
        return read_clocks(first, places)
    total = pl.zeros(clock.height, pl.Int64, eager=True)
    for column, (_, seconds, most) in zip(clock, _CLOCK, strict=False):
        places.refuse(~column.is_between(0, most + 0.999999).fill_null(False), column, _NO_CLOCK)
        total += (column.cast(pl.Float64) * seconds * 1e6).round().cast(pl.Int64) * 1000
    return total
