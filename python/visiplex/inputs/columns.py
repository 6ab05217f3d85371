"""The roles of a frame's columns, and which of them hold the series."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.inputs.values import check_numbers, count_missing, refuse_text
from visiplex.reader import find_column

# The closes are in order of preference.
_CLOSES = (
    r"adj(?:usted)?[ ._]?close|adjusted",
    r"close/last|close|closing price|schlusskurs|schluss|clôture|cierre",
    r"last|price|zuletzt",
)
_FIELDS = (*_CLOSES, r"high|hoch", r"low|tief", r"open|erster|eröffnung", r"volume|vol\.?|volumen")
# In capitals these may be tickers.
_BOOKKEEPING = re.compile(
    r"__index_level_\d+__|__null_dask_index__|Unnamed: 0|index|[Yy]ear|[Qq]uarter|[Mm]onth|[Dd]ay"
    r"|(?i:(?:open|close)[ ._]?(?:time|date))"
)
_ANY_CLOSE = re.compile("|".join(_CLOSES))
_HIGH, _LOW = len(_CLOSES), len(_CLOSES) + 1
_NAMED_FIELD = [
    re.compile(rf"(?:(.+?)[ ._])??(?:{field})|(?:{field})[ ._](.+)", re.IGNORECASE)
    for field in _FIELDS
]


@dataclass(frozen=True)
class Layout:
    """The roles of a frame's columns."""

    time: str | None
    values: list[str]
    by: str | None

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.time, self.by, *self.values) if name is not None]


def listed(names: Any) -> list[str]:
    """What an option names: nothing, one thing or several. An array's columns go by number."""
    if names is None:
        return []
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names if several else [names]))


def named_columns(frame_columns: Iterable[str], wanted: Any, option: str) -> list[str]:
    """The columns that an option names."""
    columns = dict.fromkeys(frame_columns)
    found = [n if n in columns else find_column(columns, n, option) for n in listed(wanted)]
    if len(set(found)) < len(found):
        raise InputError(f"{option}= names a column twice: {listing(found)}.")
    return found


def value_columns(
    frame: pl.DataFrame,
    taken: Collection[str | None],
    wanted: Any,
    *,
    one: bool,
    option: str = "value",
) -> list[str]:
    """The columns named, or else those that could be meant. With `one`, several is an error."""
    dtypes = dict(zip(frame.columns, frame.dtypes, strict=True))
    if wanted is not None:
        chosen = named_columns(dtypes, wanted, option)
        if not chosen or any(name in taken for name in chosen):
            raise InputError(f"{option}= must name columns other than the time, by= and exclude=.")
    else:
        chosen = _candidates(frame, {n: dtype for n, dtype in dtypes.items() if n not in taken})
        if one and len(chosen) > 1:
            filled = [name for name in chosen if count_missing(frame[name]) < frame.height]
            if len(filled) != 1:
                raise InputError(
                    f"the values could be any of {listing(chosen)}. Choose with {option}=."
                )
            chosen = filled
    for name in chosen:
        if not dtypes[name].is_numeric():
            check_numbers(frame[name])
    return chosen


def _candidates(frame: pl.DataFrame, free: dict[str, pl.DataType]) -> list[str]:
    # Passing over numbers that are stored as text would lose a series without a word.
    numeric = [
        name
        for name, dtype in free.items()
        if dtype.is_numeric() or (dtype == pl.String and _reads_as_values(frame[name]))
    ]
    if not numeric:
        if len(free) == 1:
            refuse_text(frame[next(iter(free))])
        raise InputError(f"no column holds values. The columns are {listing(frame.columns)}.")
    names = [name for name in numeric if not _is_bookkeeping(name, free[name])] or numeric
    return _closes(names) or names


def _is_bookkeeping(name: str, dtype: pl.DataType) -> bool:
    """Whether a column is a row index or a part of the time, as frames often carry along."""
    return dtype.is_integer() and _BOOKKEEPING.fullmatch(name) is not None


def _reads_as_values(column: pl.Series) -> bool:
    some = column.head(200).drop_nulls()
    numbers = some.cast(pl.Float64, strict=False).drop_nulls()
    return 2 * len(numbers) > len(some) and (
        some.str.contains(".", literal=True).any() or numbers.n_unique() > len(some) / 2
    )


def _closes(names: list[str]) -> list[str]:
    """The best close of each instrument, if the columns are those of a price table."""
    if not _ANY_CLOSE.search("\n".join(names).lower()):
        return []
    tables: dict[str, dict[int, str]] = {}
    for name in names:
        for field, pattern in enumerate(_NAMED_FIELD):
            if match := pattern.fullmatch(name.strip(" <>")):
                tables.setdefault(match[1] or match[2] or "", {}).setdefault(field, name)
                break
    closes, explained = [], 0
    for fields in tables.values():
        if min(fields) < len(_CLOSES) and len(fields) > 1:
            closes.append(fields[min(fields)])
            explained += len(fields)
    ranged = any(_HIGH in fields and _LOW in fields for fields in tables.values())
    return closes if ranged or explained == len(names) else []
