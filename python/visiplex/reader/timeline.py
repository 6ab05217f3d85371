"""Give the columns their types, find the time and blank the fill codes."""

from contextlib import suppress
from itertools import compress

import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader import names, shapes
from visiplex.reader.codes import blank_codes
from visiplex.reader.dates import from_spelling, read_dates
from visiplex.reader.draft import Draft
from visiplex.reader.numbers import parse_numbers
from visiplex.reader.options import ORDERS
from visiplex.reader.parts import holds_clocks, join_parts, read_clocks
from visiplex.reader.spellings import CellKind, is_mostly

_DATE_WORDS = {*names.DATE_NAMES, "month", "monat"}
_DOTTED_MONTH = r"^(?:(?:0[1-9]|1[0-2])\.(?:1[6-9]|20)\d\d|(?:1[6-9]|20)\d\d\.(?:0[1-9]|1[0-2]))$"


def arrange(draft: Draft) -> str | None:
    """Bring a draft to its final columns, with the time first. Return the name of the time."""
    if not draft.schema or not draft.ask(pl.len())[0]:
        raise InputError("There are no rows of data.")
    draft.update(draft.frame.rename(names.literal).cast({pl.Decimal: pl.Float64}))
    time = draft.options.time
    chosen = names.matching(draft.schema, time) if time else []
    sample = draft.sample(name for name, dtype in draft.schema.items() if dtype == pl.String)
    parse_numbers(draft, sample.drop(_parse_dates(draft, sample, chosen), strict=False))
    _parse_numeric_dates(draft, chosen)
    if time != names.unnamed(0):
        shapes.drop_row_numbers(draft)
    if time is None:
        shapes.name_calendar(draft)
    time = shapes.unfold_months(draft, time) or join_parts(draft, chosen) or time
    if (time := names.find_time_column(draft.schema, time)) is not None:
        _settle_time(draft, time)
        shapes.name_price_bars(draft)
    blank_codes(draft, [n for n, dtype in draft.schema.items() if dtype.is_numeric() and n != time])
    return time


def _parse_dates(draft: Draft, sample: pl.DataFrame, chosen: list[str]) -> list[str]:
    """Parse the columns that may be the time. Return them, and the other columns of dates."""
    dated = [cells.name for cells in sample if is_mostly(CellKind.DATE, cells, draft.options.marks)]
    wanted = [name for name in dated if name in chosen] or dated
    if chosen and chosen[0] not in dated and not holds_clocks(draft, chosen[0]):
        wanted = []
    if draft.options.dates not in (None, *ORDERS) and not wanted:
        named = names.dated_columns(draft.schema) or list(filter(names.is_time_name, draft.schema))
        wanted = (chosen or named or draft.schema.names())[:1]
    draft.put({name: read_dates(draft, name) for name in wanted})
    return [*dated, *wanted]


def _parse_numeric_dates(draft: Draft, chosen: list[str]) -> None:
    """Read 20200131 or 2020.01 as a date where the column's name or place says that it is one."""
    named = [n for n in draft.schema if n in (*chosen, names.unnamed(0)) or names.is_time_name(n)]
    if not named and not names.dated_columns(draft.schema):
        named = [name for name in draft.schema if names.words(name) & _DATE_WORDS]
    for name in (name for name in named if draft.schema[name].is_numeric()):
        with suppress(InputError):
            if (text := _as_spelled(draft, name)) is not None:
                draft.put({name: from_spelling(draft, name, text, "year-first")})
                continue
        if names.plain(name) in names.DATE_NAMES and name not in chosen:
            # Taken as counts, dates such as 200131 would leap at the end of each month.
            advice = f"Pass dates='excel' or a format such as '%y%m%d'. time={name!r} keeps it."
            draft.doubt(pl.col(name).is_between(10**4, 10**8), name, f"may be a date. {advice}")


def _as_spelled(draft: Draft, name: str) -> pl.Expr | None:
    """Numbers as the text of dates, if they are shaped like 1.2020, 202001 or 202001310930."""
    text = pl.col(name).cast(pl.String)
    low, high = map(str, draft.ask(pl.col(name).min(), pl.col(name).max()))
    if draft.schema[name].is_float():
        # As a number, a month has lost its outer zeros.
        text = text.str.replace(r"^(\d)\.", "0$1.").str.pad_end(7, "0")
        is_named = names.plain(name) in _DATE_WORDS and low != high
        is_month = is_named and draft.holds(text.str.contains(_DOTTED_MONTH))
        return text.str.replace(".", "-", literal=True) if is_month else None
    if not (len(low) == len(high) in (6, 8, 10, 12, 14) and "1800" <= low[:4] <= high[:4] < "2200"):
        return None
    return text + "01" if len(low) == 6 else text.str.replace(r"^(.{8})(.+)", "$1 $2")


def _settle_time(draft: Draft, time: str) -> None:
    """Put the time first. Only a row with nothing in it may lack one."""
    draft.require(time)
    if holds_clocks(draft, time):
        times = read_clocks(draft, time, pl.lit("1970-01-01")).dt.epoch("ns") / 1e9
        complaint = "may be on the next day, and no column gives the date. Add one, or pass time=."
        draft.refuse(times.diff() < -43_200, time, complaint)
        draft.notes.append(f"{time!r} has no dates, and was read as seconds since midnight.")
    else:
        times = read_dates(draft, time)
    draft.update(draft.frame.select(times.alias(time), pl.exclude(time)))
    if not ((dtype := draft.schema[time]).is_numeric() or dtype.is_temporal()):
        raise InputError(f"Column {time!r} holds no times. Choose another with time=.")
    times = pl.col(time)
    known = times.is_finite().fill_null(False) if dtype.is_float() else times.is_not_null()
    if not draft.holds(known):
        complaint = "leaves the row without a time. Fill it in, or pass time= or footer=."
        draft.refuse(~known & pl.any_horizontal(pl.all().is_not_null()), time, complaint)
        draft.lines = list(compress(draft.lines, draft.frame.select(known).collect().to_series()))
        draft.update(draft.frame.filter(known))
