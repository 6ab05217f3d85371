"""Tables that are known by their shape: a row a year, and price bars without a header."""

import polars as pl

from visiplex.base.errors import listing
from visiplex.reader.days import from_parts
from visiplex.reader.names import YEAR_NAMES, is_unnamed, matching, plain, unnamed, unused
from visiplex.reader.spellings import MONTHS
from visiplex.reader.table import Table

_BAR = ("Open", "High", "Low", "Close", "Volume")


def unfold_months(table: Table, time: str | None) -> str | None:
    """Turn a row a year with twelve month columns into a row a month. Return the time's name."""
    frame = table.frame
    if not (months := _month_columns(frame)):
        return None
    first = frame.columns[0]
    year = next((name for name in frame.columns if plain(name) in YEAR_NAMES), first)
    if year in months or not frame.schema[year].is_numeric():
        return None
    if time is not None and not matching([year, "time"], time):
        return None
    years = frame[year]
    valid = years.is_between(1, 9999) & (years % 1 == 0)
    table.places.refuse(~valid.fill_null(False), years, "is not a year.")

    # Text says whose row it is. Where years repeat, so do the numbers before January.
    others = frame.drop(year, *months)
    before = frame.columns[: min(map(frame.columns.index, months))]
    before = before if years.is_duplicated().any() else []
    labels = [c.name for c in others if c.name in before or (c.dtype == pl.String and c.count())]
    if summaries := [name for name in others.columns if name not in labels]:
        table.notes.append(f"Columns that are not months were left out: {listing(summaries)}.")
    time, value = unused("time", labels), unused("value", labels)
    start = pl.col(year).cast(pl.Int32)
    filled = [frame[name] for name in months if frame[name].count()]
    whole = all(column.dtype.is_integer() for column in filled)
    table.frame = pl.concat(
        (
            frame.select(
                from_parts(start, pl.lit(month), pl.lit(1)).alias(time),
                pl.col(name).cast(pl.Int64 if whole else pl.Float64).alias(value),
                *(frame[label] for label in labels),
            )
            for month, name in enumerate(months, 1)
        ),
    )
    return time


def _month_columns(frame: pl.DataFrame) -> list[str]:
    """The twelve columns from January to December, or none."""
    names = frame.columns
    if len(names) == 13 and all(map(is_unnamed, names)):
        years = frame.to_series()
        counts_years = years.dtype.is_integer() and years.is_between(1000, 2300).all()
        return names[1:] if counts_years and (years.diff().abs() == 1).all() else []
    numbered = {form.format(n): n for n in range(1, 13) for form in ("{}", "{:02}", "m{:02}")}
    known = MONTHS | numbered if any(plain(name) in YEAR_NAMES for name in names) else MONTHS
    months = sorted((known[plain(name)], name) for name in names if plain(name) in known)
    if [month for month, _ in months] != list(range(1, 13)):
        return []
    return [name for _, name in months if all(frame.schema[n].is_numeric() for _, n in months)]


def drop_row_numbers(table: Table) -> None:
    """Drop the count of rows that pandas and R write in a first column without a name."""
    first, *others = table.frame.get_columns()
    if first.name != unnamed(0) or all(is_unnamed(column.name) for column in others):
        return
    counts = first.dtype.is_integer() and not first.has_nulls() and first[0] in (0, 1)
    if counts and (first.diff() == 1).all():
        table.frame = table.frame.drop(first.name)
        table.notes.append("The first column only numbers the rows, and was left out.")


def name_price_bars(frame: pl.DataFrame) -> pl.DataFrame:
    """Name the columns after the time Open, High, Low, Close and Volume, if they behave so."""
    values = frame[:, 1:]
    anonymous = all(is_unnamed(column.name) and column.dtype.is_numeric() for column in values)
    if not anonymous or values.width not in (4, 5, 6) or frame.height < 3:
        return frame
    opening, high, low, close = values.get_columns()[:4]
    bounded = all(((low <= end) & (end <= high)).all() for end in (opening, close))
    # Four series that merely keep their order would pass that. In bars, the ends change places.
    crossing = (opening < close).any() and (opening > close).any()
    counted = all((volume >= 0).all() for volume in values.get_columns()[4:])
    if not (bounded and crossing and counted):
        return frame
    return frame.rename(dict(zip(values.columns, _BAR, strict=False)))
