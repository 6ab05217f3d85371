"""Give a table its types, find its time and sort by it."""

import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader.codes import blank_codes
from visiplex.reader.dates import compact_dates, dotted_months, holds_dates, parse_times
from visiplex.reader.names import (
    DATE_NAMES,
    find_time_column,
    is_time_name,
    literal,
    matching,
    plain,
    unnamed,
)
from visiplex.reader.numbers import parse_numbers, without_marks
from visiplex.reader.options import Options
from visiplex.reader.parts import holds_clocks, join_parts, read_clocks
from visiplex.reader.shapes import drop_row_numbers, name_price_bars, unfold_months
from visiplex.reader.table import Table


def arrange(table: Table, options: Options) -> str | None:
    """Bring a table to its final form, and return the name of its time column."""
    if table.frame.is_empty():
        raise InputError("There are no rows of data.")
    table.frame.columns = list(map(literal, table.frame.columns))
    other_dates = _parse_dates(table, options)
    parse_numbers(table, options, skip=other_dates)
    _parse_compact_dates(table, options)
    if options.time != unnamed(0):
        drop_row_numbers(table)
    time = unfold_months(table, options.time) or join_parts(table, options.time)
    time = find_time_column(table.frame.schema, time)
    if time is not None:
        table.frame = name_price_bars(_sorted_by(table, time, options))
    blank_codes(table, time, options)
    return time


def _parse_dates(table: Table, options: Options) -> list[str]:
    """Parse the text columns that may be the time. Return those left as text, unchosen."""
    for column in table.frame:
        if plain(column.name) in (*DATE_NAMES, "month", "monat") and not options.dates:
            months = dotted_months(column)
            table.frame = table.frame.with_columns(column if months is None else months)
    frame = table.frame
    chosen = matching(frame.columns, options.time) if options.time else []
    dated = [c.name for c in frame if c.dtype == pl.String and holds_dates(c)]
    wanted = [name for name in dated if name in chosen] or dated
    if chosen and chosen[0] not in dated and not holds_clocks(frame[chosen[0]]):
        wanted = []
    if options.dates and not wanted:
        named = [name for name in frame.columns if is_time_name(name)]
        wanted = (chosen or named or frame.columns)[:1] if "first" not in options.dates else []
    for name in wanted:
        text = frame[name]
        text = without_marks(text, options.marks) if options.marks and name in dated else text
        times = parse_times(text, options.dates, places=table.places)
        table.frame = table.frame.with_columns(times)
    return [name for name in dated if name not in wanted]


def _parse_compact_dates(table: Table, options: Options) -> None:
    """Read 20200131 as a date where the column's name or place says that it is a time."""
    for column in table.frame:
        chosen = options.time is not None and matching([column.name], options.time)
        if not (chosen or is_time_name(column.name) or column.name == unnamed(0)):
            continue
        if (dates := compact_dates(column)) is not None:
            table.frame = table.frame.with_columns(dates)
        elif plain(column.name) in DATE_NAMES and column.dtype.is_numeric() and not chosen:
            # Taken as counts, dates such as 200131 would leap at the end of each month.
            table.places.refuse(
                column.is_between(10**4, 10**8),
                column,
                "may stand for a date. Pass dates='excel' or a format such as dates='%y%m%d', "
                f"or keep the numbers with time={column.name!r}.",
            )


def _sorted_by(table: Table, time: str, options: Options) -> pl.DataFrame:
    times, rest = _as_times(table, table.frame[time], options), table.frame.drop(time)
    frame = pl.DataFrame([times, *rest])
    unknown = ~times.is_finite().fill_null(False) if times.dtype.is_float() else times.is_null()
    if unknown.any():
        empty = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
        complaint = "leaves the row without a time. Fill it in, or pass time= or footer=."
        table.places.refuse(unknown & ~empty, times, complaint)
        frame = frame.filter(~empty)
    return frame if frame[time].is_sorted() else frame.sort(pl.first(), maintain_order=True)


def _as_times(table: Table, times: pl.Series, options: Options) -> pl.Series:
    if holds_clocks(times):
        clocks, times = times, (read_clocks(times, table.places) / 1e9).alias(times.name)
        table.places.refuse(
            times.diff() < -43_200,
            clocks,
            "may be on the next day, and no column gives the date. Add one, or pass time=.",
        )
        table.notes.append(f"{times.name!r} has no dates, and was read as seconds since midnight.")
    times = parse_times(times, options.dates, places=table.places)
    if not (times.dtype.is_numeric() or times.dtype.is_temporal()):
        raise InputError(f"Column {times.name!r} holds no times. Choose another with time=.")
    return times
