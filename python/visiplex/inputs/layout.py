"""The second stage: which columns are the time, the labels and the values."""

from collections.abc import Callable

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.inputs.columns import Layout, listed, named_columns, value_columns
from visiplex.inputs.keywords import Keywords
from visiplex.inputs.labels import label_column, possible_labels
from visiplex.inputs.separate import SERIES
from visiplex.inputs.sources import Source
from visiplex.reader import find_column


def choose_layout(
    source: Source, keywords: Keywords, sample: Callable[[], pl.DataFrame], one: bool, stack: bool
) -> tuple[Layout, tuple[str, ...]]:
    """The layout, and notes on what it leaves out. `one` and `stack` are as in `load_table`."""
    frame, time = source.frame, source.time
    if source.homes is not None:
        if keywords.by is not None and keywords.by != SERIES:
            raise InputError("by= is for one long table, and these series come one by one.")
        return Layout(time, list(dict.fromkeys(source.homes.values())), SERIES), ()
    by, notes = _labels(source, keywords, sample)
    if by is not None:
        excluded = set(listed(keywords.exclude)) - set(listed(keywords.value))
        taken = {time, by, *source.index, *excluded}
        values = value_columns(frame, taken, keywords.value, one=True)
        if len(values) > 1 and not stack:
            raise InputError(f"a long table has one value column, not {listing(values)}.")
    else:
        values = _wide_values(source, keywords, one)
    layout = Layout(time, values, by)
    for name in filter(source.doubts.__contains__, layout.columns):
        raise InputError(source.doubts[name])
    return layout, notes


def _labels(
    source: Source, keywords: Keywords, sample: Callable[[], pl.DataFrame]
) -> tuple[str | None, tuple[str, ...]]:
    frame = source.frame
    if keywords.by is not None:
        by = find_column(frame.columns, keywords.by, "by")
        if by == source.time:
            raise InputError(f"by={by!r} is the time column. Name the column of series.")
        return by, ()
    if source.plain:
        return None, ()
    given = [*listed(keywords.exclude), *listed(keywords.value), *listed(keywords.columns)]
    folded = {name.casefold() for name in given}
    possible = [*possible_labels(frame, {source.time}), *source.index]
    labels = [n for n in dict.fromkeys(possible) if n != source.time and n.casefold() not in folded]
    return label_column(sample(), source.time, labels) if labels else (None, ())


def _wide_values(source: Source, keywords: Keywords, one: bool) -> list[str]:
    # The value of a grid is its variable, which is chosen already.
    columns, value = keywords.columns, keywords.value if source.coordinates is None else None
    if columns is not None and value is not None:
        raise InputError("columns= and value= both choose columns here. For a long table, add by=.")
    names = source.frame.columns
    taken = {source.time, *named_columns(names, keywords.exclude, "exclude")}
    wanted, option = (value, "value") if columns is None else (columns, "columns")
    if wanted is None and source.plain:
        if not (free := [name for name in names if name not in taken and name not in source.index]):
            raise InputError("no series with values is left.")
        wanted = free
    elif wanted is None:
        taken |= set(source.index)
    return value_columns(source.frame, taken, wanted, one=one, option=option)
