"""Which columns of a frame hold the series."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.inputs.values import refuse_text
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
    r"__index_level_\d+__|Unnamed: 0|index|[Yy]ear|[Qq]uarter|[Mm]onth|[Dd]ay"
)
LABEL_TYPES = (pl.String, pl.Categorical, pl.Enum)
_HIGH, _LOW = len(_CLOSES), len(_CLOSES) + 1
_NAMED_FIELD = [
    re.compile(rf"(?:(.+?)[ ._])??(?:{field})|(?:{field})[ ._](.+)", re.IGNORECASE)
    for field in _FIELDS
]


def named_columns(frame_columns: Iterable[str], wanted: Any, option: str) -> list[str]:
    """The columns that an option names: none, one or several. An array's are named by number."""
    if wanted is None:
        return []
    columns = list(frame_columns)
    names = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    found = [find_column(columns, str(name), option) for name in names]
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
    if wanted is not None:
        chosen = named_columns(frame.columns, wanted, option)
        if not chosen or any(name in taken for name in chosen):
            raise InputError(f"{option}= must name columns other than the time, by= and exclude=.")
        for column in map(frame.get_column, chosen):
            if not (column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)):
                refuse_text(column)
        return chosen
    free = [column for column in frame if column.name not in taken]
    for column in free:
        # Passing over numbers that are stored as text would lose a series without a word.
        if column.dtype == pl.String and _reads_as_values(column):
            refuse_text(column)
    numeric = [column for column in free if column.dtype.is_numeric()]
    if not numeric:
        if len(free) == 1:
            refuse_text(free[0])
        raise InputError(f"no column holds values. The columns are {listing(frame.columns)}.")
    names = [column.name for column in numeric if not _numbers_rows(column)] or [
        c.name for c in numeric
    ]
    chosen = _closes(names) or names
    if one and len(chosen) > 1:
        filled = [name for name in chosen if frame[name].null_count() < frame.height]
        if len(filled) != 1:
            raise InputError(
                f"the values could be any of {listing(chosen)}. Choose with {option}=."
            )
        return filled
    return chosen


def _numbers_rows(column: pl.Series) -> bool:
    """Whether a column is a row index or a part of the date, as frames often carry along."""
    return column.dtype.is_integer() and _BOOKKEEPING.fullmatch(column.name) is not None


def _reads_as_values(column: pl.Series) -> bool:
    some = column.head(200).drop_nulls()
    numbers = some.cast(pl.Float64, strict=False).drop_nulls()
    return 2 * len(numbers) > len(some) and (
        some.str.contains(".", literal=True).any() or numbers.n_unique() > len(some) / 2
    )


def _closes(names: list[str]) -> list[str]:
    """The best close of each instrument, if the columns are those of a price table."""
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


def label_column(frame: pl.DataFrame, time: str, taken: Collection[str | None]) -> str | None:
    """The only column of names that explains why times repeat, as in a long table."""
    labels = [
        c.name for c in frame if c.name not in taken and c.name != time and c.dtype in LABEL_TYPES
    ]
    if not labels or 3 * frame[time].n_unique() > 2 * frame.height:
        return None
    rows = frame.n_unique()
    keys = [label for label in labels if frame.n_unique([time, label]) == rows]
    return keys[0] if len(keys) == 1 and frame[time].n_unique() < rows else None
