"""One tail of one series, turned so that its extremes point up."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.inputs.table import Samples, Table

Side: TypeAlias = Literal["high", "low"]
Numbers: TypeAlias = NDArray[np.int64]
"""Samples, numbered among those that are present. -1 stands for none."""


@dataclass(frozen=True)
class Track:
    """`heights` are the values that are present, in `rows`, which is None if all are."""

    series: str
    tail: Side
    values: pl.Series
    times: pl.Series | None
    samples: Samples
    heights: NDArray[Any]
    rows: NDArray[np.int64] | None

    @classmethod
    def of(cls, table: Table, column: str, series: str, tail: Side) -> Self:
        numbers, mask, ticks = table.samples(column)
        if numbers.dtype == np.float32:
            numbers = _core.decimals(numbers)
        if numbers.dtype.kind == "f":
            mask = np.isnan(numbers)
            numbers = numbers if tail == "high" else -numbers
        else:
            # Unlike a minus sign, ~ cannot overflow.
            numbers = (numbers if tail == "high" else ~numbers).astype(np.int64, copy=False)
        rows = np.flatnonzero(~mask) if mask is not None and mask.any() else None
        samples = (numbers, None if rows is None else mask, ticks)
        heights = numbers if rows is None else numbers[rows]
        return cls(series, tail, table.values[column], table.times, samples, heights, rows)

    def rows_of(self, at: Numbers) -> Numbers:
        return at if self.rows is None else np.where(at < 0, -1, self.rows[at])

    def numbers_from(self, rows: Numbers) -> Numbers:
        """The first sample that is present at or after each row."""
        return rows if self.rows is None else np.searchsorted(self.rows, rows)

    def present(self, per_row: NDArray[Any]) -> NDArray[Any]:
        return per_row if self.rows is None else per_row[self.rows]

    def times_at(self, at: Numbers) -> pl.Series:
        """Without times, the row stands in."""
        rows = nullable(self.rows_of(at)).cast(pl.Int64)
        return rows if self.times is None else self.times.gather(rows)

    def rows_at(self, rows: Numbers | None = None) -> pl.DataFrame:
        """The index, time and value of some rows, or of all."""
        index = pl.Series(np.arange(len(self.values)) if rows is None else rows)
        values = self.values.gather(index)
        return pl.DataFrame(
            {
                "index": index,
                "time": index if self.times is None else self.times.gather(index),
                "value": values.fill_nan(None) if values.dtype.is_float() else values,
            }
        )

    def labelled(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Put the series and the tail in front."""
        labels = pl.lit(self.series).alias("series"), pl.lit(self.tail).alias("tail")
        return frame.with_columns(labels).select("series", "tail", *frame.columns)


def nullable(numbers: NDArray[Any]) -> pl.Series:
    """A column in which the negative numbers are null."""
    column = pl.Series(numbers)
    return column.set(column < 0, None)
