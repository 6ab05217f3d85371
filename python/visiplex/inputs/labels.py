"""Finds the column that names the series of a long table, if the call does not."""

import re
from collections.abc import Collection

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.inputs.times import is_text

_NAMES_SERIES = re.compile(
    r"(?:ticker|symbol|sym|isin|cusip|permno|instrument|station)(?:[ _]?(?:id|code|name|number))?"
    r"|(?:series|site|sensor|asset|stock|security|unique|item)[ _]?id|id",
    re.IGNORECASE,
)
# Of a column of text. With numbers in it, such a column may well hold values.
_TEXT_NAMES_SERIES = re.compile(r"series|site|sensor|asset|stock|name|variable", re.IGNORECASE)
# Labels part the values into series if the steps within each are this many times smaller.
_SMOOTHER = 3


def possible_labels(frame: pl.DataFrame, taken: Collection[str | None]) -> list[str]:
    """The columns of text, and those of integers that are named as labels are."""
    return [
        name
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if is_text(dtype) or (dtype.is_integer() and _NAMES_SERIES.fullmatch(name))
        if name not in taken
    ]


def label_column(
    sample: pl.DataFrame, time: str | None, labels: list[str]
) -> tuple[str | None, tuple[str, ...]]:
    """The one of `labels` that plainly names series, or else notes on those that are passed over.

    Where one might name series, that is an error. `sample` has all the rows of a stretch of time.
    """
    labels = [name for name in labels if _recurs(sample[name])]
    if not labels:
        return None, ()
    sample = sample if time is None else sample.sort(time, maintain_order=True)
    named = [n for n in labels if _NAMES_SERIES.fullmatch(n) or _TEXT_NAMES_SERIES.fullmatch(n)]
    if time is not None:
        if len(labels) == 1 and named and _takes_turns(sample[named[0]]):
            return named[0], ()
        if len(keys := _keys(sample, time, labels)) == 1:
            return keys[0], ()
        if not keys and len(named) == 1 and _takes_turns(sample[named[0]]):
            return named[0], ()
        named = keys or named
    labels = [name for name in labels if 2 * sample[name].null_count() < sample.height]
    if doubtful := named or [name for name in labels if _parts_values(sample, time, name)]:
        raise InputError(
            f"the labels in {listing(doubtful)} may name several series. If they do, pass "
            f"by={doubtful[0]!r}. If the rows are one series, pass exclude={doubtful!r}."
        )
    # Such labels as the year of a folder only part the time.
    labels = [name for name in labels if time is None or _takes_turns(sample[name])]
    note = f"The labels in {listing(labels)} are not used. If they name series, pass by=."
    return None, (note,) if labels else ()


def _recurs(labels: pl.Series) -> bool:
    present = labels.drop_nulls()
    return 1 < present.n_unique() < len(present)


def _takes_turns(labels: pl.Series) -> bool:
    """Whether labels come back after others. A ticker that was renamed once does not."""
    return len(labels.rle()) > 1.5 * labels.n_unique()


def _keys(sample: pl.DataFrame, time: str, labels: list[str]) -> list[str]:
    """The labels that tell apart all the rows of each time, if times often repeat."""
    times = sample[time].n_unique()
    if 3 * times > 2 * sample.height or times == (rows := sample.n_unique()):
        return []
    return [label for label in labels if sample.n_unique([time, label]) == rows]


def _parts_values(sample: pl.DataFrame, time: str | None, label: str) -> bool:
    """Whether some column runs far smoother label by label than row by row."""
    numbers = (pl.selectors.numeric() - pl.selectors.by_name(label, time or label)).cast(pl.Float64)
    steps = numbers.fill_nan(None).diff().abs()
    smoother = steps.over(label).mean() * _SMOOTHER < steps.mean()
    found = sample.filter(pl.col(label).is_not_null()).select(smoother)
    return found.width > 0 and any(found.row(0))
