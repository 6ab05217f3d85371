"""Join a time that is spread over several columns."""

from itertools import dropwhile, takewhile

import polars as pl

from visiplex.reader import names
from visiplex.reader.dates import from_spelling, strptime, with_century
from visiplex.reader.draft import Draft
from visiplex.reader.spellings import MONTHS, CellKind, is_mostly

_HOURS = {"hour", "hr", "hh", "stunde", "heure", "hora"}
_MINUTES, _SECONDS = {"minute", "min", "mm", "mn", "mi"}, {"second", "sec", "ss"}
_CLOCK = ((_HOURS, 3600, 25), (_MINUTES, 60, 60), (_SECONDS, 1, 61))  # names, seconds and bound
# The parts that may follow the year, in order of preference, and their format.
_CALENDARS = {"month day": "%m-%d", "ordinal": "%j", "week": "%V", "month": "%m", "quarter": "%m"}
# A running season of three months, such as DJF, stands for the middle one.
_SEASONS = {"djfmamjjasondj"[month - 1 : month + 2]: month for month in range(1, 13)}
_ADVICE = "Correct it, or choose another column with time=."
_NO_CLOCK = f"is not a time of day. {_ADVICE}"


def join_parts(draft: Draft, chosen: list[str]) -> str | None:
    """Replace the parts of a time by one column. Return its name if one of them was chosen."""
    dated = names.dated_columns(draft.schema)
    dated = [name for name in dated if name in chosen] or dated
    calendar = {} if dated else _calendar_columns(draft)
    if not calendar and [draft.schema[name] for name in dated] != [pl.Date]:
        return None
    used = dated or list(calendar.values())
    times = pl.col(dated[0]) if dated else draft.cached(_days(draft, calendar))
    is_daily = dated or "day" in calendar or "ordinal" in calendar
    clock = _clock_columns(draft, used, times, bool(dated)) if is_daily else []
    if chosen and not set(chosen) & {*used, *clock}:
        return None
    draft.require(*used, *clock)
    if calendar:
        written = pl.concat_str(used, separator="-", ignore_nulls=True)
        draft.refuse(times.is_null(), "-".join(used), f"is not a date. {_ADVICE}", written)
    rest = [name for name in draft.schema if name not in (*used, *clock)]
    is_named = dated and not (clock and names.is_unnamed(dated[0]))
    name = dated[0] if is_named else names.unused("time", rest)
    draft.update(draft.frame.select(_at_time(draft, times, clock).alias(name), *rest))
    return name if chosen else None


def _calendar_columns(draft: Draft) -> dict[str, str]:
    """The columns that together give a date, by the part that each holds."""
    found = {names.calendar_part(name): name for name in reversed(draft.schema)}
    if "month" not in found and "season" in found:
        seasons = pl.col(found["season"]).cast(pl.String).str.to_lowercase()
        found |= {"month": found["season"]} if draft.holds(seasons.is_in(list(_SEASONS))) else {}
    if "day" in found and draft.schema[found["day"]] == pl.String:  # the day of the week
        del found["day"]
    if "day" in found and "month" not in found and "week" not in found:
        found.setdefault("ordinal", found["day"])
    choices = (f"year {rest}".split() for rest in _CALENDARS)
    return next(({p: found[p] for p in parts} for parts in choices if set(parts) <= set(found)), {})


def _days(draft: Draft, calendar: dict[str, str]) -> pl.Expr:
    year, *rest = (_whole(name, draft.schema[name]) for name in calendar.values())
    if names.plain(calendar["year"]) == "yy" and draft.holds(year.is_between(0, 99)):
        year = with_century(draft, year)
    rest = [rest[0] * 3 - 2] if "quarter" in calendar else rest
    text = pl.concat_str(pl.when(year > 0).then(year), *rest, separator="-")
    spelling = ("%G-" if "week" in calendar else "%Y-") + _CALENDARS[" ".join(list(calendar)[1:])]
    return strptime(text, spelling).dt.date()


def _whole(name: str, dtype: pl.DataType) -> pl.Expr:
    """A part of a date as a number, from 2, 'Feb', 'JFM', 'M02' or 'Q2'."""
    if dtype.is_numeric():
        return pl.when(pl.col(name) % 1 == 0).then(pl.col(name).cast(pl.Int32, strict=False))
    text = pl.col(name).cast(pl.String).str.to_lowercase()
    named = text.replace_strict(MONTHS | _SEASONS, default=None, return_dtype=pl.Int32)
    return pl.coalesce(named, text.str.strip_chars_start("qmw").cast(pl.Int32, strict=False))


def _clock_columns(draft: Draft, used: list[str], days: pl.Expr, whole_dates: bool) -> list[str]:
    """The columns that give the time of day: one clock, or an hour and what follows it."""
    others = {name: names.plain(name) for name in draft.schema if name not in used}
    for name in others:
        named_so = names.is_time_name(name) or names.is_unnamed(name) or others[name] in _HOURS
        if named_so and holds_clocks(draft, name):
            return [name]
    numeric = [name for name in others if draft.schema[name].is_numeric()]
    rest = dropwhile(lambda name: others[name] not in _HOURS, numeric)
    pairs = takewhile(lambda pair: others[pair[0]] in pair[1][0], zip(rest, _CLOCK, strict=False))
    hours = [name for name, _ in pairs]
    packed = [n for n in numeric if others[n] in names.CLOCK_NAMES and draft.schema[n].is_integer()]
    # Beside dates that never repeat, a number called hour or time may be a measurement.
    is_doubtful = (hours and whole_dates) or (packed and not hours)
    return [] if is_doubtful and draft.holds(days.n_unique() == pl.len()) else hours or packed[:1]


def holds_clocks(draft: Draft, name: str) -> bool:
    cells = draft.sample([name])[name] if draft.schema[name] == pl.String else ()
    return draft.schema[name] == pl.Time or is_mostly(CellKind.CLOCK, cells, draft.options.marks)


def read_clocks(draft: Draft, name: str, days: pl.Expr) -> pl.Expr:
    """The moments that times such as 9:30 or 093000 give on these days."""
    draft.refuse((column := pl.col(name)).is_null() & days.is_not_null(), name, _NO_CLOCK)
    text = column.dt.to_string("%T%.f") if draft.schema[name] == pl.Time else column.cast(pl.String)
    if draft.schema[name].is_integer():
        (most,) = draft.ask(column.max())
        text = text.str.zfill(6 if most > 2400 else 4 if most > 24 else 2)
    return from_spelling(draft, name, draft.cached(days.cast(pl.String) + " " + text))


def _at_time(draft: Draft, times: pl.Expr, clock: list[str]) -> pl.Expr:
    if len(clock) == 1 and not draft.schema[clock[0]].is_float():
        return read_clocks(draft, clock[0], times)
    for name, (_, seconds, bound) in zip(clock, _CLOCK, strict=False):
        part = pl.col(name).cast(pl.Float64)
        is_valid = part.is_between(0, bound, closed="left").fill_null(False)
        draft.refuse(~is_valid, name, _NO_CLOCK)
        times = times.cast(pl.Datetime) + (part * seconds * 1e6).round().cast(pl.Duration("us"))
    return times
