"""Tables that are known by their shape: a row a year, and dates or price bars without a header."""

import polars as pl

from visiplex.base.errors import listing
from visiplex.reader.draft import Draft
from visiplex.reader.names import calendar_part, is_unnamed, matching, plain, unnamed, unused
from visiplex.reader.spellings import MONTHS

_BAR = ("Open", "High", "Low", "Close", "Volume")
_YEARS = (1000, 2300)
_CALENDAR = {"year": _YEARS, "month": (1, 12), "day": (1, 31), "hour": (0, 24), "minute": (0, 59)}


def unfold_months(draft: Draft, time: str | None) -> str | None:
    """Turn a row a year with twelve month columns into a row a month. Return the time's name."""
    if not (months := _month_columns(draft)):
        return None
    names = draft.schema.names()
    before = names[: min(map(names.index, months))]
    # With the years unnamed, a column called Year after the months is the annual mean.
    candidates = before if is_unnamed(names[0]) else names
    year = next((name for name in candidates if calendar_part(name) == "year"), names[0])
    is_chosen = time is None or matching([year, "time"], time)
    if year in months or not draft.schema[year].is_numeric() or not is_chosen:
        return None
    draft.require(year)
    valid = (years := pl.col(year)).is_between(1, 9999) & (years % 1 == 0)
    draft.refuse(~valid.fill_null(False), year, "is not a year.")

    # Text says whose row it is. Where years repeat, so do the numbers before January.
    before = [] if draft.holds(years.n_unique() == pl.len()) else before
    others = [name for name in names if name not in (year, *months)]
    labels = [name for name in others if name in before or draft.schema[name] == pl.String]
    if summaries := [name for name in others if name not in labels]:
        draft.notes.append(f"Columns that are not months were left out: {listing(summaries)}.")
    return _stack_months(draft, years, months, labels)


def _stack_months(draft: Draft, years: pl.Expr, months: list[str], labels: list[str]) -> str:
    time, value = unused("time", labels), unused("value", labels)
    filled = [m for m in months if draft.schema[m].is_integer() or draft.ask(pl.col(m).count())[0]]
    dtype = pl.Int64 if all(draft.schema[name].is_integer() for name in filled) else pl.Float64
    starts = pl.concat_list(pl.date(years.cast(pl.Int32), month, 1) for month in range(1, 13))
    values = pl.concat_list(pl.col(months).cast(dtype)).alias(value)
    draft.update(draft.frame.select(starts.alias(time), values, *labels).explode(time, value))
    draft.lines = [line for line in draft.lines for _ in months]
    draft.doubts = {value if name in months else name: why for name, why in draft.doubts.items()}
    return time


def _month_columns(draft: Draft) -> list[str]:
    """The twelve columns from January to December, or none."""
    names = [name for name, dtype in draft.schema.items() if dtype.is_numeric()]
    if names == draft.schema.names() == list(map(unnamed, range(13))):
        is_year = pl.first().is_between(*_YEARS) & (pl.first().diff().abs() == 1)
        return names[1:] if draft.holds(is_year) else []
    numbered = {form.format(n): n for n in range(1, 13) for form in ("{}", "{:02}", "m{:02}")}
    known = MONTHS | numbered if "year" in map(calendar_part, names) else MONTHS
    months = sorted((known[plain(name)], name) for name in names if plain(name) in known)
    return [name for _, name in months] if [m for m, _ in months] == list(range(1, 13)) else []


def drop_row_numbers(draft: Draft) -> None:
    """Drop the count of rows that pandas and R write in a first column without a name."""
    first, *others = draft.schema
    if first != unnamed(0) or all(map(is_unnamed, others)) or not draft.schema[first].is_integer():
        return
    count = pl.col(first)
    if draft.holds(count.first().is_between(0, 1) & count.is_not_null() & (count.diff() == 1)):
        draft.update(draft.frame.drop(first))
        draft.notes.append("The first column only numbers the rows, and was left out.")


def name_calendar(draft: Draft) -> None:
    """Name the first columns year, month, day and so on, as far as it takes to tell rows apart."""
    names = draft.schema.names()
    place, parts = pl.lit(0, pl.Int64), {}
    unknown = names[:-1] if all(map(is_unnamed, names)) else []
    for name, (part, bounds) in zip(unknown, _CALENDAR.items(), strict=False):
        if not draft.schema[name].is_integer() or not draft.holds(pl.col(name).is_between(*bounds)):
            return
        place, parts[name] = place * 100 + pl.col(name).cast(pl.Int64), part
        if draft.holds(place.diff() > 0) or draft.holds(place.diff() < 0):
            _rename(draft, parts if len(parts) > 1 else {})
            return


def name_price_bars(draft: Draft) -> None:
    """Name the columns after the time Open, High, Low, Close and Volume, if they behave so."""
    names = draft.schema.names()[1:]
    anonymous = all(is_unnamed(name) and draft.schema[name].is_numeric() for name in names)
    if not anonymous or len(names) not in (4, 5, 6):
        return
    opening, high, low, close, *volumes = map(pl.col, names)
    bounded = [end.is_between(low, high).all() for end in (opening, close)]
    # Four series that merely keep their order would pass that. In bars, the ends change places.
    crossing = [(opening < close).any(), (opening > close).any(), pl.len() > 2]
    if all(draft.ask(*bounded, *crossing, *((volume >= 0).all() for volume in volumes))):
        _rename(draft, dict(zip(names, _BAR, strict=False)))


def _rename(draft: Draft, names: dict[str, str]) -> None:
    draft.update(draft.frame.rename(names))
    draft.doubts = {names.get(name, name): doubt for name, doubt in draft.doubts.items()}
