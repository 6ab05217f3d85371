"""The columns that a call uses, on their way to being in order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.inputs.columns import Layout
from visiplex.inputs.sample import collect
from visiplex.inputs.times import as_times


@dataclass(frozen=True)
class Labels:
    """The sorted names of a long table's series, and for each row the place of its name."""

    names: pl.Series
    codes: NDArray[np.uint32]

    @property
    def texts(self) -> list[str]:
        return self.names.cast(pl.String).to_list()

    @property
    def starts(self) -> NDArray[np.int64]:
        """The first row of each series, once the rows are sorted."""
        return np.searchsorted(self.codes, np.arange(len(self.names), dtype=np.uint32))


@dataclass(frozen=True)
class Rows:
    values: pl.DataFrame
    times: pl.Series | None
    labels: Labels | None = None

    @property
    def starts(self) -> NDArray[np.int64] | None:
        return None if self.labels is None else self.labels.starts

    def take(self, rows: NDArray[Any]) -> "Rows":
        times = None if self.times is None else self.times.gather(rows)
        labels = self.labels and replace(self.labels, codes=self.labels.codes[rows])
        return Rows(self.values[rows], times, labels)

    def of_series(self, wanted: list[str]) -> "Rows":
        """The rows of some series of a long table."""
        assert self.labels is not None
        kept = self.labels.names.cast(pl.String).is_in(wanted).to_numpy()
        if kept.all():
            return self
        codes = (kept.cumsum() - 1).astype(np.uint32)[self.labels.codes]
        renumbered = replace(self, labels=Labels(self.labels.names.filter(kept), codes))
        return renumbered.take(np.flatnonzero(kept[self.labels.codes]))


def rows_of(frame: pl.DataFrame, layout: Layout) -> Rows:
    """Check the times and the labels. A row with neither a time nor a value is dropped."""
    times = None
    if layout.time is not None:
        if frame[layout.time].has_nulls():
            check_dated(frame.lazy(), layout)
            frame = frame[layout.columns].drop_nulls(layout.time)
        times = checked_times(frame[layout.time])
    labels = None if layout.by is None else labels_of(frame[layout.by])
    return Rows(frame[layout.values], times, labels)


def checked_times(column: pl.Series) -> pl.Series:
    try:
        as_times(column)
    except InputError as error:
        raise InputError(f"column {column.name!r}: {error}") from error
    return column


def check_dated(frame: pl.LazyFrame, layout: Layout) -> None:
    """No value may be lost for lack of a time."""
    assert layout.time is not None
    valued = pl.any_horizontal(pl.col(layout.values).cast(pl.Float64).is_not_nan())
    undated = frame.select(undated=pl.col(layout.time).is_null() & valued).with_row_index()
    if (found := collect(undated.filter("undated").head(1))).height:
        raise InputError(
            f"column {layout.time!r}: every sample needs a time, but row {found[0, 0]} has none."
        )


def labels_of(column: pl.Series) -> Labels:
    if column.has_nulls():
        raise unlabelled(column.name, column.is_null().arg_max())
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise InputError(f"by={column.name!r} must hold text or numbers, not {column.dtype}.")
    keys = column.to_physical()
    if keys.dtype in (pl.Int8, pl.Int16, pl.UInt8, pl.UInt16, pl.UInt32):
        keys = keys.cast(pl.Int32, wrap_numerical=True)
    elif keys.dtype not in (pl.String, pl.Int32, pl.Int64):
        keys = keys.cast(pl.String)
    codes, firsts = factorized(keys)
    names = column.gather(firsts)
    # Keys need not sort as their labels do: those of a Categorical follow its history.
    order = names.arg_sort().to_numpy()
    if (order[1:] > order[:-1]).all():
        return Labels(names, codes)
    return Labels(names.gather(order), np.argsort(order).astype(np.uint32)[codes])


def unlabelled(by: str, row: int | None) -> InputError:
    return InputError(f"by={by!r} must name a series in every row, but row {row} has none.")


def factorized(keys: pl.Series) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The place of each row's key among the sorted keys, and the first row of each of those."""
    codes = np.empty(len(keys), np.uint32)
    return codes, _core.factorize(keys, codes)
