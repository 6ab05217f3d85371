"""Read calendar dates, and settle whether the day or the month comes first."""

import polars as pl

from visiplex.reader.spellings import MONTHS
from visiplex.reader.table import Places

ORDERS = {"day-first": "cba", "month-first": "cab", "year-first": "abc"}  # year, month, day
_QUARTERS = {"q1": "jan", "q2": "apr", "q3": "jul", "q4": "oct"}


def parse_days(text: pl.Series, order: str | None, places: Places) -> pl.Series:
    """Read the `date` group of `spellings.STAMP`. A date that does not exist is null."""
    distinct = text.drop_nulls().unique(maintain_order=True)
    fields = _fields(distinct)
    # By custom 31-Mar-24 starts with its day.
    open_orders = list(ORDERS) if fields["b"].str.contains("^[0-9]").any() else ["day-first"]
    readings = {name: _read(fields, name) for name in ([order] if order else open_orders)}
    most = max(days.count() for days in readings.values())
    readings = {name: days for name, days in readings.items() if days.count() == most}
    # Nearly any 18/03/25 could be year first too, but then its dates would jump about.
    ordered = [name for name, days in readings.items() if _is_ordered(days)]
    if ordered == ["year-first"]:
        readings = {"year-first": readings["year-first"]}
    elif ordered and "year-first" not in ordered:
        readings.pop("year-first", None)
    days, *others = readings.values()
    if most == len(distinct):
        for other in others:
            choices = " or ".join(f"dates={name!r}" for name in readings)
            disputed = text.is_in(distinct.filter(days != other).implode())
            places.refuse(disputed, text, f"can be read as more than one date. Pass {choices}.")
    return text.replace_strict(distinct, days, default=None, return_dtype=pl.Date)


def from_parts(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """Like `pl.date`, but null for a date that does not exist."""
    first = pl.when(year.is_between(1, 9999) & month.is_between(1, 12))
    start = pl.date(first.then(year), first.then(month), 1)
    date = (start.cast(pl.Int32) + pl.when(day.is_between(1, 31)).then(day) - 1).cast(pl.Date)
    return pl.when(date.dt.month() == month).then(date)


def with_century(years: pl.Series, short: pl.Series) -> pl.Series:
    """Complete two-digit years so that they lie close together and end in 1950 to 2049."""
    seen = years.filter(short).drop_nulls().unique().sort().to_list()
    if not seen:
        return years
    gaps = [(after - year - 1) % 100 for year, after in zip(seen, seen[1:] + seen[:1], strict=True)]
    last: int = max(zip(gaps, seen, strict=True))[1]
    end = last + (2000 if last < 50 else 1900)
    full: pl.Series = end - (last + 100 - years) % 100
    return full.zip_with(short.fill_null(False), years)


def _is_ordered(days: pl.Series) -> bool:
    return days.is_sorted() or days.is_sorted(descending=True)


def _fields(text: pl.Series) -> pl.DataFrame:
    """Split dates into three fields, a, b and c. A month or quarter starts on its first day."""
    spelled = (
        text.str.replace(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
        .str.replace(r"([0-9])(?:st|nd|rd|th)\b|([0-9]{4})[- ]?m([0-9])", "$1$2 $3")
        .str.replace_many(_QUARTERS)
    )
    tokens = spelled.str.extract_all(r"[0-9]+|[a-zà-ÿ]+")
    a, b, c = (pl.lit(tokens).list.get(index, null_on_oob=True) for index in range(3))
    year_leads = a.str.contains("^[0-9]{4}$")
    swap = pl.when(c.is_null() & ~year_leads)
    return pl.select(
        a=swap.then(b).otherwise(a),
        b=swap.then(a).otherwise(b),
        c=c.fill_null("1"),
        year_leads=year_leads | c.is_null(),
        week=pl.lit(text).str.replace("-?w", "-").add("-1").str.to_date("%G-%V-%u", strict=False),
    )


def _read(fields: pl.DataFrame, order: str) -> pl.Series:
    """Read the fields in the given order wherever their spelling does not dictate another."""
    named = {field: pl.col(field).is_in(list(MONTHS)) for field in "ab"}
    long_year_ends = pl.col("c").str.len_bytes() == 4

    def part(index: int) -> pl.Expr:
        day_first, month_first, year_first = (pl.col(ORDERS[name][index]) for name in ORDERS)
        return (
            pl.when("year_leads")
            .then(year_first)
            .when(named["a"])
            .then(month_first)
            .when(named["b"] & (long_year_ends | (order != "year-first")))
            .then(day_first)
            .when(~long_year_ends | (order != "year-first"))
            .then(pl.col(ORDERS[order][index]))
        )

    year = fields.select(part(0)).to_series()
    years = with_century(year.cast(pl.Int32, strict=False), year.str.len_bytes() <= 2)
    date = from_parts(pl.lit(years), month_number(part(1)), part(2).cast(pl.Int32, strict=False))
    is_week = pl.col("b") == "w"
    return fields.select(pl.when(is_week).then("week").otherwise(date)).to_series()


def month_number(text: pl.Expr) -> pl.Expr:
    """Read months that are written as names or as numbers."""
    named = text.str.to_lowercase().replace_strict(MONTHS, default=None, return_dtype=pl.Int32)
    return pl.coalesce(named, text.cast(pl.Int32, strict=False))
