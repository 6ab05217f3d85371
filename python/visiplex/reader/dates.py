"""Turn text, or numbers that stand for dates, into Date or Datetime.

The first cell shows a format, and Polars parses the column with it. The first cell that is left
shows the next format, until none is left or one is no date.
"""

import re
from datetime import datetime
from typing import NamedTuple

import polars as pl

from visiplex.reader.draft import Draft
from visiplex.reader.options import EPOCHS, ORDERS, Options
from visiplex.reader.spellings import MONTHS, WEEKDAY, match_stamp

_ADVICE = "is not a date or time. Correct it, or pass dates=, time=, header= or footer=."
_MOST_FORMATS = 100
# The directives for each shape of date, where Y is four digits, b a month's name and n another
# number. Where the order of the fields is open, there is one entry for each of ORDERS.
# In any other shape, n is the day.
_DIRECTIVES = {"nnY": "dmY mdY Ymd", "nnn": "dmy mdy ymd", "nbn": "dby dby ybd", "Ynn": "Ymd"}
_DIRECTIVES |= {"Yn": "Ym", "nY": "mY", "bn": "by", "bnn": "bdy"}
_CLOCK = {"hour": "%H", "minute": "%M", "second": "%S", "fraction": "%.f", "half": "%p"}
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Spellings for which there is no directive. A leap second stands in for the end of a day.
_RESPELLINGS = {
    r"\s+": " ",
    rf"(?i)^ ?{WEEKDAY}|^ | $": "",
    r"(?i)([0-9])(?:st|nd|rd|th)\b": "$1",
    r"(:[0-9]{2}),([0-9]+)": "$1.$2",
    r"([ T])24:00(?::00)?|^([0-9-]{8,10}[-_ T])24(?:00)*$": "${1}${2}23:59:60",
}
_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4}
_HOURS |= {"cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
# One zone for each common rule that a whole number of hours cannot express.
_ZONES = (
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Anchorage", "America/Halifax", "America/St_Johns", "America/Mexico_City"),
    *("America/Sao_Paulo", "America/Santiago", "Europe/London", "Europe/Berlin", "Europe/Paris"),
    *("Europe/Athens", "Europe/Istanbul", "Europe/Moscow", "Africa/Cairo", "Asia/Jerusalem"),
    *("Asia/Tehran", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Yangon", "Australia/Darwin"),
    *("Australia/Adelaide", "Australia/Sydney", "Pacific/Auckland"),
)


class _Reading(NamedTuple):
    """A column as it reads with the day, the month and the year in one order."""

    stamps: list[re.Match[str]]  # an example of each format
    parsers: list[pl.Expr]
    stray: str | None  # the first cell that is no date

    @property
    def times(self) -> pl.Expr:
        return pl.coalesce(self.parsers or [pl.lit(None, pl.Datetime("us"))])


def parse_times(column: pl.Series, dates: str | None = None) -> pl.Series:
    """Read text as Date or Datetime, with `dates` as in `read`. Other types pass through."""
    draft = Draft(column.to_frame(name := column.name or "time"), Options(dates=dates))
    return draft.frame.select(read_dates(draft, name).alias(column.name)).collect().to_series()


def with_parsed_times(frame: pl.LazyFrame, name: str) -> pl.LazyFrame:
    """Like `parse_times`, for a column of a query. Its formats are found once."""
    return frame.with_columns(read_dates(Draft(frame, Options()), name).alias(name))


def read_dates(draft: Draft, name: str) -> pl.Expr:
    """A column as times. Missing marks give null, and what could be two dates is an error."""
    dates, dtype, text = draft.options.dates, draft.schema[name], pl.col(name).cast(pl.String)
    is_text = isinstance(dtype, pl.String | pl.Categorical | pl.Enum)
    if dates is None or dates in ORDERS or not (is_text or dtype.is_numeric()):
        return from_spelling(draft, name, text, dates) if is_text else pl.col(name)
    cells = text.str.strip_chars()
    times = _from_epoch(draft, cells, dates) if dates in EPOCHS else strptime(cells, dates)
    is_day = dates not in EPOCHS and not re.search("%-?[HIklTRXcs+]", dates)
    times = draft.cached(times.dt.date() if is_day else times)
    for stray in draft.unread(text, times):
        draft.refuse(text == stray, name, _ADVICE)
    return times


def from_spelling(draft: Draft, name: str, text: pl.Expr, order: str | None = None) -> pl.Expr:
    """Read dates in whatever formats they are written."""
    readings = {order or ORDERS[0]: (first := _read(draft, text, order or ORDERS[0]))}
    examples = [*(stamp.string for stamp in first.stamps), first.stray or ""]
    if order is None and any(re.match(r"\D*\d\d?[-/. ]+\d\d?[-/.]", cell) for cell in examples):
        readings |= {other: _read(draft, text, other) for other in ORDERS[1:]}
    whole = {order: reading for order, reading in readings.items() if reading.stray is None}
    if not whole:
        best = max(readings.values(), key=lambda reading: draft.ask(reading.times.count()))
        draft.refuse(text == best.stray, name, _ADVICE)
    return _finished(draft, name, text, _only_reading(draft, name, whole))


def _read(draft: Draft, text: pl.Expr, order: str) -> _Reading:
    reading = _Reading([], [], None)
    cells = draft.unread(text.head(100), reading.times)  # far quicker than asking every row
    while cells := cells or draft.unread(text, reading.times):
        example = pl.select(_respelled(pl.lit(cell := cells.pop()))).item()
        stamp = match_stamp(example)
        parses = stamp and pl.select(_parser(pl.lit(example), stamp, order)).to_series().count()
        if not stamp or not parses or len(reading.stamps) == _MOST_FORMATS:
            return reading._replace(stray=cell)
        times = draft.cached(_parser(text if example == cell else _respelled(text), stamp, order))
        if "%y" in _format(stamp, order):
            shift = with_century(draft, times.dt.year() % 100) - times.dt.year()
            times = times.dt.offset_by(pl.format("{}y", shift))
        reading.stamps.append(stamp)
        reading.parsers.append(times)
    return reading


def _respelled(text: pl.Expr) -> pl.Expr:
    names = {name: _MONTHS[MONTHS[name] - 1] for name in sorted(MONTHS, key=len, reverse=True)}
    names |= {f"q{quarter + 1}": f" {_MONTHS[3 * quarter]} " for quarter in range(4)}
    text = text.str.replace_many(names, ascii_case_insensitive=True, leftmost=True)
    for pattern, replacement in _RESPELLINGS.items():
        text = text.str.replace_all(pattern, replacement)
    return text


def _format(stamp: re.Match[str], order: str) -> str:
    """The strftime format of an example. An offset from UTC stays in it as it is written."""
    date, field = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1\0\2\0\3", stamp["date"]), r"\d+|jan"
    fields = re.findall(field, date)
    shape = "".join("b" if f == "jan" else "Y" if len(f) == 4 else "n" for f in fields)
    choices = "GV" if "w" in date.lower() else _DIRECTIVES.get(shape, shape.replace("n", "d"))
    letters = iter((choices.split() * 3)[ORDERS.index(order)])
    spelling = re.sub(field, lambda _: "%" + next(letters), date).replace("\0", "")
    # Polars is far quicker with a fraction of known length.
    digits = len(stamp["fraction"] or "") - 1
    clock = _CLOCK | ({"fraction": f".%{digits}f"} if digits in (3, 6, 9) else {})
    end = stamp.end("date")
    for part, directive in clock.items():
        if stamp[part]:
            spelling += stamp.string[end : stamp.start(part)] + directive
            end = stamp.end(part)
    return (spelling.replace("%H", "%I") if stamp["half"] else spelling) + stamp.string[end:]


def _parser(text: pl.Expr, stamp: re.Match[str], order: str) -> pl.Expr:
    times = strptime(text, _format(stamp, order))
    # %Y would take the 20 of 20-01-02 for the year 20.
    is_early = re.search(r"\b0\d{3}\b", stamp["date"])
    return times if is_early else pl.when(times >= datetime(1000, 1, 1)).then(times)


def strptime(text: pl.Expr, spelling: str) -> pl.Expr:
    """Polars wants a minute with an hour, and a day with a month or a week."""
    for given, wanted, first in (("HI", "M", "0"), ("mbB", "de", "1"), ("V", "uwaA", "1")):
        if re.search(f"%-?[{given}]", spelling) and not re.search(f"%-?[{wanted}]", spelling):
            text, spelling = f"{first} " + text, f"%{wanted[0]} {spelling}"
    return text.str.to_datetime(spelling, time_unit="us", strict=False, cache=False)


def with_century(draft: Draft, years: pl.Expr) -> pl.Expr:
    """Complete two-digit years so that they lie close together and end in 1950 to 2049."""
    seen = sorted(draft.ask(years.drop_nulls().unique().implode())[0])
    gaps = [(after - year - 1) % 100 for year, after in zip(seen, seen[1:] + seen[:1], strict=True)]
    last: int = max(zip(gaps, seen, strict=True), default=(0, 0))[1]
    return last + (2000 if last < 50 else 1900) - (last + 100 - years) % 100


def _only_reading(draft: Draft, name: str, readings: dict[str, _Reading]) -> _Reading:
    if len(readings) > 1 and "year-first" in readings:
        # Nearly any 18/03/25 could be year first too, but then its dates would jump about.
        days = (each.times.dt.epoch("d").drop_nulls() for each in readings.values())
        seen = draft.ask(*(each.unique(maintain_order=True).implode() for each in days))
        ordered = [o for o, d in zip(readings, seen, strict=True) if sorted(d) in (d, d[::-1])]
        if ordered == ["year-first"]:
            return readings["year-first"]
        if ordered and "year-first" not in ordered:
            del readings["year-first"]
    first, *others = readings.values()
    choices = " or ".join(f"dates={order!r}" for order in readings)
    for other in others:
        complaint = f"can be read as more than one date. Pass {choices}."
        draft.refuse(first.times != other.times, name, complaint)
    return first


def _finished(draft: Draft, name: str, text: pl.Expr, reading: _Reading) -> pl.Expr:
    """Give the times the plainest type that holds them, and their zone."""
    local = reading.times
    if not any(stamp["hour"] for stamp in reading.stamps):
        return pl.when(text.is_not_null()).then(local).cast(pl.Date)
    if any(len(stamp["fraction"] or ".123") - 1 not in (3, 6) for stamp in reading.stamps):
        rest = draft.cached(text.str.extract(r":\d\d[.,]\d{6}(\d{1,3})").str.pad_end(3, "0"))
        rest = rest.cast(pl.Int64).fill_null(0)
        if not draft.holds(rest == 0):
            local = local.cast(pl.Datetime("ns")) + rest.cast(pl.Duration("ns"))
    offsets = [minutes_east(stamp["offset"] or stamp["zone"]) for stamp in reading.stamps]
    if set(offsets) in ({None}, {0}):
        return local if None in offsets else local.dt.replace_time_zone("UTC")
    pairs = zip(reading.parsers, offsets, strict=True)
    minutes = pl.coalesce(pl.when(times.is_not_null()).then(east) for times, east in pairs)
    if None in offsets:
        lacking = minutes.is_null() & local.is_not_null()
        draft.refuse(lacking, name, "has no offset from UTC, but other rows do.")
    seen = draft.frame.select(local=local.dt.truncate("15m"), east=minutes).unique().collect()
    zone = in_zone(*seen).dtype.time_zone  # type: ignore[attr-defined]
    instants = local.dt.offset_by(pl.format("{}m", -minutes)).dt.replace_time_zone("UTC")
    return instants.dt.convert_time_zone(zone)


def _from_epoch(draft: Draft, counts: pl.Expr, epoch: str) -> pl.Expr:
    zero = 25_569 if epoch == "excel" else 0  # the count on 1970-01-01
    microseconds = (counts.cast(pl.Float64, strict=False) - zero) * EPOCHS[epoch]
    # Python's dates have years of at most four digits.
    microseconds = pl.when(microseconds.is_between(-6.2e16, 2.5e17)).then(microseconds)
    if epoch != "excel":
        return microseconds.round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    # A fraction of a day is good to a millisecond.
    times = (microseconds / 1000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    return times.dt.date() if draft.holds(times == times.dt.truncate("1d")) else times


def minutes_east(offset: str | None) -> int | None:
    """Read an offset such as -03:30 or +01, or an abbreviation such as EDT."""
    if offset is None or offset.isalpha():
        return 60 * _HOURS[offset.lower()] if offset else None
    hours, minutes = divmod(int(offset[1:].replace(":", "").ljust(4, "0")), 100)
    return (60 * hours + minutes) * (-1 if offset[0] == "-" else 1)


def in_zone(local: pl.Series, minutes: pl.Series) -> pl.Series:
    """Place wall-clock times in a zone that has all their offsets, or failing that in UTC.

    In UTC, a midnight in Berlin would fall on the day before, and so in another month.
    """
    shift = (minutes * 60_000).cast(pl.Duration("ms")).cast((local - local).dtype)
    instants = (local - shift).dt.replace_time_zone("UTC")
    hours, rest = divmod(minutes.drop_nulls()[0], 60)
    if minutes.drop_nulls().n_unique() == 1 and not rest and -12 <= hours <= 14:
        return instants.dt.convert_time_zone(f"Etc/GMT{-hours:+d}") if hours else instants

    def agrees(zone: str, step: int) -> bool:
        there = instants.gather_every(step).dt.convert_time_zone(zone)
        return (there.dt.replace_time_zone(None) == local.gather_every(step)).all()

    fitting = (zone for zone in _ZONES if agrees(zone, len(local) // 50 + 1) and agrees(zone, 1))
    return instants.dt.convert_time_zone(next(fitting, "UTC"))
