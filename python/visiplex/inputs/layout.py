"""The second stage: which columns are the time, the labels and the values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.inputs.columns import listed, named_columns, value_columns
from visiplex.inputs.labels import label_column, possible_labels
from visiplex.inputs.separate import SERIES
from visiplex.inputs.sources import Source
from visiplex.reader import find_column


@dataclass(frozen=True)
class Layout:
    """The roles of a frame's columns."""

    time: str | None
    values: list[str]
    by: str | None

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.time, self.by, *self.values) if name is not None]


@dataclass(frozen=True)
class Selection:
    """The keywords that choose among columns, and among the series of a long table."""

    columns: Any = None
    value: Any = None
    by: str | None = None
    exclude: Any = None

    def keeps(self, name: str) -> bool:
        """Whether a series of a long table is left, for when not all the names are known."""
        chosen = self.columns is None or name in listed(self.columns)
        return chosen and name not in listed(self.exclude)

    def series(self, names: list[str], frame_columns: list[str]) -> list[str]:
        """The series of a long table that are left. There, exclude= may name columns too."""
        unwanted = [n for n in listed(self.exclude) if n in names or n not in frame_columns]
        dropped = set(named_columns(names, unwanted, "exclude"))
        kept = names if self.columns is None else named_columns(names, self.columns, "columns")
        return [name for name in kept if name not in dropped]


def choose_layout(
    source: Source, selection: Selection, sample: Callable[[], pl.DataFrame], one: bool, stack: bool
) -> tuple[Layout, tuple[str, ...]]:
    """The layout, and notes on what it leaves out. `one` and `stack` are as in `load_table`."""
    frame, time = source.frame, source.time
    if source.homes is not None:
        if selection.by is not None and selection.by != SERIES:
            raise InputError("by= is for one long table, and these series come one by one.")
        return Layout(time, list(dict.fromkeys(source.homes.values())), SERIES), ()
    by, notes = _labels(source, selection, sample)
    if by is not None:
        excluded = set(listed(selection.exclude)) - set(listed(selection.value))
        taken = {time, by, *source.index, *excluded}
        values = value_columns(frame, taken, selection.value, one=True)
        if len(values) > 1 and not stack:
            raise InputError(f"a long table has one value column, not {listing(values)}.")
    else:
        values = _wide_values(source, selection, one)
    layout = Layout(time, values, by)
    for name in filter(source.doubts.__contains__, layout.columns):
        raise InputError(source.doubts[name])
    return layout, notes


def _labels(
    source: Source, selection: Selection, sample: Callable[[], pl.DataFrame]
) -> tuple[str | None, tuple[str, ...]]:
    frame = source.frame
    if selection.by is not None:
        by = find_column(frame.columns, selection.by, "by")
        if by == source.time:
            raise InputError(f"by={by!r} is the time column. Name the column of series.")
        return by, ()
    if source.plain:
        return None, ()
    given = [*listed(selection.exclude), *listed(selection.value), *listed(selection.columns)]
    folded = {name.casefold() for name in given}
    possible = [*possible_labels(frame, {source.time}), *source.index]
    labels = [n for n in dict.fromkeys(possible) if n != source.time and n.casefold() not in folded]
    return label_column(sample(), source.time, labels) if labels else (None, ())


def _wide_values(source: Source, selection: Selection, one: bool) -> list[str]:
    # The value of a grid is its variable, which is chosen already.
    columns, value = selection.columns, selection.value if source.coordinates is None else None
    if columns is not None and value is not None:
        raise InputError("columns= and value= both choose columns here. For a long table, add by=.")
    names = source.frame.columns
    taken = {source.time, *named_columns(names, selection.exclude, "exclude")}
    wanted, option = (value, "value") if columns is None else (columns, "columns")
    if wanted is None and source.plain:
        if not (free := [name for name in names if name not in taken and name not in source.index]):
            raise InputError("no series with values is left.")
        wanted = free
    elif wanted is None:
        taken |= set(source.index)
    return value_columns(source.frame, taken, wanted, one=one, option=option)
