"""Find columns by what they are called."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count

import polars as pl

from visiplex.base.errors import InputError, listing

DATE_NAMES = {"date", "datum", "fecha", "dates", "yyyymmdd", "yyyymm"}
CLOCK_NAMES = {"time", "zeit", "uhrzeit", "heure", "hora"}
_TIME_NAMES = r"times|timestamp|(date|unix|open)time|epoch|decimal(year|date)"
_CALENDAR_NAMES = {
    "year": "year yr yyyy yy jahr année annee año anno ano",
    "month": "month mon mo mm mn monat mois mes mese",
    "day": "day dd dy da tag jour día dia giorno",
    "ordinal": "doy dayofyear yday jday julianday",
    "quarter": "quarter qtr quartal",
    "week": "week wk woche",
    "season": "season seas",
}
_PARTS = {name: part for part, names in _CALENDAR_NAMES.items() for name in names.split()}
_UNIT = r"\s*[(\[].*[)\]]$|(?<=\w)[ _](s|sec|seconds|ms|us|ns|utc|gmt)$"


@lru_cache(1 << 14)
def plain(name: str) -> str:
    """Reduce a name to its letters and digits: 'Time (s)' and '<TIME>' are both 'time'."""
    return re.sub(r"[\W_]", "", re.sub(_UNIT, "", name.strip().lower()))


def words(name: str) -> set[str]:
    """The words of a name such as 'MESS_DATUM' or 'tradeDate', in lower case."""
    return set(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def calendar_part(name: str) -> str:
    return _PARTS.get(plain(name), "")


def is_time_name(name: str) -> bool:
    is_t = plain(name) == "t" and "t" in name[:2]  # a capital T is a temperature or a ticker
    is_part = plain(name) in DATE_NAMES | CLOCK_NAMES or calendar_part(name) == "year"
    return is_t or is_part or bool(re.fullmatch(_TIME_NAMES, plain(name)))


def heads_times(name: str) -> bool:
    """Whether a cell could head a column of times, which marks its row as the header."""
    return is_time_name(name) or plain(name) in ("day", "week", "month", "quarter", "period")


def is_label_name(name: str) -> bool:
    """Whether a column says whose row it is, so that 0005 in it is a name and no number."""
    labels = r"ticker|symbol|name|isin|cusip|station|.*station(id|number|code)"
    return re.fullmatch(labels, plain(name)) is not None


def unnamed(position: int) -> str:
    return f"column_{position + 1}"


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def literal(name: str) -> str:
    """Change a name that Polars would take for a pattern of names."""
    return name + "_" if re.fullmatch(r"(?s)\*|\^.*\$", name) else name


def unused(name: str, taken: Iterable[str]) -> str:
    """Number a name if that is needed to tell it from the others."""
    others, numbered = set(taken), (f"{name}_{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in others)


def matching(names: Iterable[str], wanted: str) -> list[str]:
    """The name itself if it is there, or else those that differ from it only in case."""
    alike = [name for name in names if name.casefold() == wanted.casefold()]
    return [wanted] if wanted in alike else alike


def find_column(names: Iterable[str], wanted: str, option: str) -> str:
    """Return the column that an option names: exactly, or else ignoring case."""
    names, option = list(names), option.removesuffix("=")
    found = matching(names, wanted) if isinstance(wanted, str) else []
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{option}={wanted!r} could be any of {listing(found)}. Match its case.")
    raise InputError(f"{option}={wanted!r} names no column. The columns are {listing(names)}.")


def dated_columns(schema: pl.Schema) -> list[str]:
    return [name for name, dtype in schema.items() if isinstance(dtype, pl.Date | pl.Datetime)]


def find_time_column(schema: pl.Schema, time: str | None) -> str | None:
    """Return the column that `time` names, or the only dated one, or the only one named so."""
    if time is not None:
        return find_column(schema, time, "time")
    candidates = dated_columns(schema) or [name for name in schema if is_time_name(name)]
    if len(candidates) > 1:
        raise InputError(f"The time could be any of {listing(candidates)}. Choose one with time=.")
    return candidates[0] if candidates else None
